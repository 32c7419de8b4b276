#include "site/lua.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/saved_text.hpp"

namespace slipway::site {

Lua::Lua(std::size_t memory_cap) : cap_(memory_cap), main_(lua_newstate(allocate, this)), current_(main_) {
  INVARIANT(main_);
  luaL_openlibs(main_);
}

Lua::~Lua() {
  lua_close(main_);
}

void* Lua::allocate(void* self, void* block, std::size_t old_size, std::size_t new_size) {
  Lua& lua = *static_cast<Lua*>(self);
  const std::size_t held = block ? old_size : 0;
  if (lua.capped_ && new_size > held && lua.used_ + (new_size - held) > lua.cap_) {
    lua.has_hit_cap_ = true;
    return nullptr;
  }
  lua.used_ += new_size - held;
  // NOLINTBEGIN(*-no-malloc): Lua's interface is that of realloc
  if (new_size != 0) return std::realloc(block, new_size);
  std::free(block);
  // NOLINTEND(*-no-malloc)
  return nullptr;
}

Result<> Lua::compile(std::string_view source, std::string_view name) {
  // Lua passes over a byte order mark and a #! line only where it reads the file itself.
  source = without_byte_order_mark(source);
  if (source.starts_with('#')) source.remove_prefix(std::min(source.find('\n'), source.size()));
  const std::string label = fmt::format("={}", name);
  if (luaL_loadbufferx(main_, source.data(), source.size(), label.c_str(), "t") == LUA_OK) return {};
  std::string problem(text_at(-1));
  // Lua shows only the number of the character's first byte.
  if (problem.contains("<\\194>") && source.contains("\u00A0")) problem += ", which is a non-breaking space";
  return fail(Errc::invalid_input, std::move(problem));
}

Result<> Lua::call(int arguments, int results) {
  has_hit_cap_ = false;
  capped_ = true;
  const int status = lua_pcall(main_, arguments, results, 0);
  capped_ = false;
  if (status == LUA_OK) return {};
  return fail(Errc::invalid_input, std::string(text_at(-1)));
}

// A whole number goes as an integer, which prints with no ".0".
void Lua::push(const Value& value) {
  if (const auto* const given = std::get_if<std::string>(&value)) {
    lua_pushlstring(current_, given->data(), given->size());
  } else if (value == Value()) {
    lua_pushnil(current_);
  } else if (const double amount = std::get<double>(value); std::abs(amount) < 0x1p53) {
    lua_pushinteger(current_, static_cast<lua_Integer>(amount));
  } else {
    lua_pushnumber(current_, amount);
  }
}

void Lua::push(const Record& record) {
  lua_createtable(current_, 0, static_cast<int>(record.size()));
  for (const auto& [name, value] : record) {
    lua_pushlstring(current_, name.data(), name.size());
    push(value);
    lua_rawset(current_, -3);
  }
}

void Lua::push(Function function) {
  lua_pushlightuserdata(current_, this);
  lua_pushlightuserdata(current_, &functions_.emplace_back(std::move(function)));
  lua_pushcclosure(current_, enter, 2);
}

int Lua::enter(lua_State* thread) {
  auto* const lua = static_cast<Lua*>(lua_touserdata(thread, lua_upvalueindex(1)));
  const auto* const function = static_cast<const Function*>(lua_touserdata(thread, lua_upvalueindex(2)));
  return lua->run(*function, thread) ? 1 : lua_error(thread);
}

// Pushes the result or the error, and tells which.
bool Lua::run(const Function& function, lua_State* thread) {
  const bool was_capped = std::exchange(capped_, false);
  lua_State* const outer = std::exchange(current_, thread);
  const Result<Value> result = function();
  push(result ? *result : Value(result.error().problem));
  current_ = outer;
  capped_ = was_capped;
  return result.has_value();
}

Result<Value> Lua::value_at(int index) const {
  switch (const int type = lua_type(current_, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
      return Value();
    case LUA_TBOOLEAN:
      return number(lua_toboolean(current_, index));
    case LUA_TNUMBER:
      return lua_tonumber(current_, index);
    case LUA_TSTRING:
      if (text_at(index).contains('\0')) return fail(Errc::invalid_input, "the text holds a NUL");
      return std::string(text_at(index));
    default:
      return fail(Errc::invalid_input, fmt::format("a {} is not a text or a number", lua_typename(current_, type)));
  }
}

std::string_view Lua::text_at(int index) const {
  if (lua_type(current_, index) != LUA_TSTRING) return {};
  std::size_t size = 0;
  const char* const bytes = lua_tolstring(current_, index, &size);
  return {bytes, size};
}

}  // namespace slipway::site
