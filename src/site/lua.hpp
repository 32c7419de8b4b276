// A Lua interpreter with a cap on its memory, and values to and from its stack.
#pragma once

#include <lua.hpp>

#include <cstddef>
#include <functional>
#include <list>
#include <string_view>

#include "base/error.hpp"
#include "site/value.hpp"

namespace slipway::site {

// Lua reports an error with longjmp, which must not pass over a destructor. So the cap holds only while Lua's own
// code runs, and a function of ours returns its error, which is raised once it has gone.
class Lua {
 public:
  using Function = std::function<Result<Value>()>;  // Its arguments are on the stack, from 1.

  explicit Lua(std::size_t memory_cap);
  Lua(const Lua&) = delete;
  Lua& operator=(const Lua&) = delete;
  ~Lua();

  lua_State* state() const { return current_; }

  // Pushes the text as a function. Messages call it `name`.
  Result<> compile(std::string_view source, std::string_view name);

  // As lua_call.
  Result<> call(int arguments, int results);

  // Whether memory was refused during the last call.
  bool has_hit_cap() const { return has_hit_cap_; }

  void push(const Value& value);
  void push(const Record& record);
  void push(Function function);

  // Booleans count as 1 and 0. Fails for tables and the like, and for a text with a NUL.
  Result<Value> value_at(int index) const;

  // Empty unless it is a text.
  std::string_view text_at(int index) const;

 private:
  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t new_size);
  static int enter(lua_State* thread);
  bool run(const Function& function, lua_State* thread);

  std::size_t cap_;
  std::size_t used_ = 0;
  bool capped_ = false;
  bool has_hit_cap_ = false;
  std::list<Function> functions_;
  lua_State* main_;
  lua_State* current_;  // A coroutine has a stack of its own.
};

}  // namespace slipway::site
