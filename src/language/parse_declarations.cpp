#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "language/parser.hpp"
#include "language/words.hpp"

namespace isokern::language {

const Parser::Meaning* Parser::look_up(const std::string& name) const {
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->find(name); found != scope->end()) return &found->second;
  }
  return nullptr;
}

// What a namespace declares, and a struct's types and enumerators, go to the scope around it. A name that
// then has two meanings gets an unknown type.
void Parser::leave_scope(bool is_namespace) {
  const auto inner = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, meaning] : inner) {
    if (!is_namespace && meaning.variable && !meaning.variable->is_enumerator) continue;
    const auto [outer, is_new] = scopes_.back().emplace(name, meaning);
    if (is_new) continue;
    if (outer->second.variable) {
      declare(name, {});
    } else if (!same_type(outer->second.type, meaning.type)) {
      outer->second.type = {};
    }
  }
}

CType Parser::type_of(DType dtype) {
  if (dtype.kind() != DType::Kind::structure) return CType::of(dtype);
  if (const Meaning* own = look_up(dtype.name()); own && !own->variable && own->type.record) return own->type;
  if (!given_.contains(dtype.id())) {
    Record made{.spelling = dtype.name()};
    for (const Field& field : dtype.fields()) {
      const CType item = type_of(field.dtype);
      made.add(field.name, field.count ? item.inside(CType::Kind::array, std::int64_t(field.count)) : item);
    }
    given_[dtype.id()] = &syntax_.records.emplace_back(std::move(made));
  }
  return {.kind = CType::Kind::record, .record = given_[dtype.id()]};
}

std::optional<CType> Parser::named_type(const Token& word) {
  if (!word.is_word()) return std::nullopt;
  const std::optional<DType> builtin = builtin_type(word.text);
  if (builtin && word.builtin) return CType::of(*builtin);
  if (std::find(generic_names_.begin(), generic_names_.end(), word.text) != generic_names_.end())
    return CType{.kind = CType::Kind::generic};
  if (const Meaning* own = look_up(word.text)) return own->variable ? std::nullopt : std::optional(own->type);
  if (builtin) return CType::of(*builtin);
  const auto given = unit_.outline.given_structs.find(word.text);
  return given == unit_.outline.given_structs.end() ? std::nullopt : std::optional(type_of(given->second));
}

// Names in namespaces are taken to be at file scope.
std::size_t Parser::past_scopes(std::size_t k) const {
  k += t()[k] == "::";
  while (t()[k].is_word() && t()[k + 1] == "::") k += 2;
  return k;
}

// After a template's arguments, which open at `k`; or `k` if there are none.
std::size_t Parser::past_angles(std::size_t k) const {
  if (!unit_.is_cuda_text() || t()[k] != "<") return k;
  int depth = 0;
  for (std::size_t at = k; at < k + 256 && !t()[at].closes() && !t()[at].in("; { && ||");
       at = t().after(at)) {
    depth += t()[at] == "<" ? 1 : t()[at] == ">" ? -1 : t()[at] == ">>" ? -2 : 0;
    if (depth <= 0) return at + 1;
  }
  return k;
}

bool Parser::starts_type(std::size_t k) {
  const Token& word = t()[past_scopes(k)];
  return word.is_word() &&
         (is_qualifier(word.text) || is_type_keyword(word.text) || word.in("struct union enum __typeof__") ||
          (unit_.is_cuda_text() && word.in("class typename decltype")) || named_type(word));
}

bool Parser::starts_declaration() {
  if (next().in("typedef __attribute__") || is_cpp("using")) return true;
  const std::size_t word = past_scopes(k_);
  if (!starts_type(k_)) return t()[word].is_word() && !is_keyword(t()[word].text) && t()[word + 1].is_word();
  const std::size_t after = past_angles(word + 1);
  const bool constructs =
      t()[after] == "{" || t()[after] == "::" || (t()[after] == "(" && t()[after + 1] != "*");
  return !constructs || t()[word].in("struct union enum __typeof__ decltype") ||
         (t()[after] == "::" && t()[after + 2].is_word());
}

void Parser::skip_attributes() {
  while (next() == "__attribute__") k_ = t().after(k_ + 1);
}

Parser::Specifiers Parser::specifiers() {
  const Depth depth(*this);
  Specifiers found;
  CType qualified;
  std::string keywords;
  bool named = false;
  for (skip_attributes(); next().is_word() || (next() == "::" && !named); skip_attributes()) {
    const Token& word = next();
    if (is_qualifier(word.text) || word.in("typedef auto ik_auto") ||
        is_cpp("typename explicit friend mutable virtual")) {
      qualified.is_const |= word.in("const __constant");
      qualified.is_volatile |= word == "volatile";
      if (word.in("__global __local __constant"))
        qualified.space = word == "__global"  ? Space::global
                          : word == "__local" ? Space::local
                                              : Space::constant;
      found.is_typedef |= word == "typedef";
      found.is_static |= word.in("static extern");
      found.is_kernel |= word == "__kernel";
      found.is_auto |= (word == "auto" && unit_.is_cuda_text()) || word == "ik_auto";
      ++k_;
    } else if (is_type_keyword(word.text)) {
      keywords += word.text + ' ';
      ++k_;
    } else if (named || found.is_auto || !keywords.empty() || is_cpp("operator")) {
      break;
    } else {
      named = true;
      if (word.in("struct union") || is_cpp("class")) {
        found.type = record();
      } else if (word == "enum") {
        found.type = enumeration();
      } else if (word == "__typeof__" || is_cpp("decltype")) {
        found.type = type_in_brackets();
      } else {
        k_ = past_scopes(k_);
        found.type = named_type(next()).value_or(CType{});
        for (k_ = past_angles(k_ + 1); next() == "::"; k_ = past_angles(k_ + 2)) found.type = {};
      }
    }
  }
  if (!keywords.empty()) {
    const std::optional<DType> dtype = keyword_type(keywords);
    found.type = dtype ? CType::of(*dtype)
                       : CType{is_listed("void", keywords) ? CType::Kind::nothing : CType::Kind::unknown};
  }
  found.type = with_qualifiers(found.type, qualified);
  return found;
}

CType Parser::type_in_brackets() {
  const bool keeps_references = next() == "decltype";
  const Node& measured = *measure();
  const bool may_refer =
      keeps_references &&
      (measured.parts.empty() || measured.parts[0]->kind != Node::Kind::name || t()[measured.at + 2] == "(");
  return may_refer ? CType{} : measured.type;
}

CType Parser::record() {
  const std::string keyword = next().text;
  ++k_;
  skip_attributes();
  const Token& tag = next();
  if (tag.is_word()) k_ = past_angles(k_ + 1);
  const bool has_base = is_cpp(":");
  while (has_base && k_ < t().size() && !next().in("{ ;")) ++k_;
  const bool defines = next() == "{";
  const auto known = tag.is_word() ? tags_.find(tag.text) : tags_.end();
  if (!defines && known == tags_.end()) {
    if (const std::optional<CType> given = named_type(tag); given && given->record) return *given;
  }
  Record* made = known == tags_.end() ? nullptr : known->second;
  if (!made || (defines && !made->members.empty())) made = &syntax_.records.emplace_back();
  CType type{.kind = CType::Kind::record, .record = made};
  if (tag.is_word()) {
    tags_[tag.text] = made;
    made->has_tag = true;
    if (made->spelling.empty() && generic_names_.empty() && scopes_.size() == 1)
      made->spelling = cat(keyword, " ", tag.text);
    if (unit_.is_cuda_text()) scopes_.back()[tag.text] = {.type = type};
  }
  if (!defines) return type;
  made->is_union = keyword == "union";
  made->is_plain = !has_base;
  const std::size_t close = next().partner;
  ++k_;
  scopes_.emplace_back();
  items(close, made);
  leave_scope(false);
  k_ = close + 1;
  return type;
}

CType Parser::enumeration() {
  ++k_;
  const bool is_scoped = is_cpp("class struct") && ++k_;
  skip_attributes();
  CType type = CType::of(int32);
  const Token& tag = next();
  k_ += tag.is_word();
  const bool is_sized = accept(":");
  if (is_sized) type = specifiers().type;
  type.is_enum = true;
  if (is_scoped) type = {.kind = CType::Kind::generic};
  if (tag.is_word() && unit_.is_cuda_text() && next() == "{") scopes_.back()[tag.text] = {.type = type};
  if (!accept("{")) return type;
  std::optional<std::int64_t> value = 0;
  bool fits = !is_sized && next() != "}";
  while (next() != "}") {
    if (!next().is_word()) throw Unreadable{};
    const std::string& name = t()[k_++].text;
    if (accept("=")) value = assignment()->value;
    const bool is_int = value && *value >= INT32_MIN && *value <= INT32_MAX;
    fits &= is_int;
    Variable& enumerator = declare(name, is_int || is_sized || !value ? type : CType{});
    enumerator.type.is_const = enumerator.is_enumerator = true;
    enumerator.value = value;
    value = is_int ? std::optional(*value + 1) : std::nullopt;
    if (!accept(",")) break;
  }
  if (fits) syntax_.unsigned_enums.emplace_back(piece_, k_);
  expect("}");
  return type;
}

Parser::Declarator Parser::declarator(CType type) {
  const Depth depth(*this);
  for (skip_attributes(); next().in("* & && const volatile __restrict__ __global __local");
       skip_attributes()) {
    if (next() == "*") type = type.inside(CType::Kind::pointer);
    type.is_reference |= next().in("& &&");
    type.is_const |= next() == "const";
    type.is_volatile |= next() == "volatile";
    ++k_;
  }
  Declarator found;
  const std::size_t inner = next() == "(" && next(1).in("* &") ? k_ + 1 : none;
  if (inner != none) {
    k_ = t().after(k_);
  } else if (is_cpp("operator")) {
    found.name = k_++;
    for (k_ = t().after(k_); k_ < t().size() && !next().in("( ;");) ++k_;
  } else if (next().is_word() && !is_keyword(next().text)) {
    found.name = past_scopes(k_);
    k_ = past_angles(found.name + 1);
  }
  std::vector<std::int64_t> counts;
  while (accept("[")) {
    counts.push_back(next() == "]" ? -1 : expression()->value.value_or(-1));
    expect("]");
  }
  for (auto count = counts.rbegin(); count != counts.rend(); ++count)
    type = type.inside(CType::Kind::array, *count);
  if (inner == none) {
    found.type = type;
    if (next() == "(") found.parameters = k_;
  } else {
    if (next() == "(") throw Unreadable{};
    const std::size_t end = std::exchange(k_, inner);
    found = declarator(type);
    k_ = end;
  }
  skip_attributes();
  return found;
}

CType Parser::type_name() {
  const Declarator declared = declarator(specifiers().type);
  if (declared.name != none || declared.parameters != none) throw Unreadable{};
  return declared.type;
}

Variable& Parser::declare(const std::string& name, const CType& type) {
  Variable& variable =
      syntax_.variables.emplace_back(Variable{.type = type, .piece = piece_, .routine = routine_});
  scopes_.back()[name] = {.variable = &variable};
  return variable;
}

void Parser::initialize(Variable& variable, bool is_auto) {
  Node* value = nullptr;
  if (next() == "{") {
    value = braces(k_, {});
  } else if (accept("=")) {
    value = assignment();
  } else if (next() == "(") {
    const std::vector<Node*> given = arguments();
    for (Node* each : given) each->is_bound = variable.type.kind != CType::Kind::value;
    if (given.size() == 1 && !variable.type.record) value = given[0];
  }
  if (!value) return;
  if (is_auto && !variable.type.is_address()) {
    CType deduced = variable.type.is_reference ? value->type : value->type.plain();
    if (!deduced.is_known()) deduced.kind = CType::Kind::generic;
    deduced.is_reference = variable.type.is_reference;
    variable.type = with_qualifiers(deduced, variable.type);
  } else if (is_auto && value->type.is_address()) {
    variable.type = with_qualifiers(*value->type.inner, *variable.type.inner).inside(CType::Kind::pointer);
  }
  typing_.convert(*value, variable.type);
  value->initializes = &variable;
  variable.initializer = value;
  if (variable.type.is_const && variable.type.is_whole()) variable.value = value->value;
}

void Parser::declaration(Statement* statement, Record* record) {
  if (is_cpp("using")) {
    const std::string& name = next(1).text;
    k_ += 2;
    expect("=");
    const CType type = type_name();
    scopes_.back()[name] = {.type = type};
    return end_statement();
  }
  const std::size_t begin = k_;
  const Specifiers specified = specifiers();
  const Range written = {begin, k_};
  if (record && next() == ";" && specified.type.record && !specified.type.record->has_tag)
    record->add("", specified.type);
  for (bool more = next() != ";"; more; more = accept(",")) {
    const std::size_t start = k_;
    const Declarator declared = declarator(specified.type);
    const std::string& name = t()[declared.name].text;
    const bool is_function = declared.parameters != none &&
                             (!statement || next(1) == ")" || (starts_type(k_ + 1) && next(2) != "("));
    if (is_function) {
      if (function(specified, declared, {begin, declared.name}, record)) return;
    } else if (specified.is_typedef) {
      scopes_.back()[name] = {.type = declared.type};
    } else {
      if (declared.name == none && next() != ":") throw Unreadable{};
      Variable& variable = declare(name, declared.type);
      variable.name = declared.name;
      const CType* item = &declared.type;
      while (item->kind == CType::Kind::array) item = item->inner.get();
      variable.is_private = statement && !specified.is_static && item->space == Space::unstated;
      if (statement) statement->variables.push_back(&variable);
      if (record && !specified.is_static) record->add(name, declared.type);
      if (record && accept(":")) binary(1);
      variable.statement = statement, variable.specifiers = written, variable.declarator = {start, k_};
      initialize(variable, specified.is_auto);
      variable.definition = {start, k_};
    }
    if (specified.is_typedef && declared.type.record && declared.type.record->spelling.empty() &&
        scopes_.size() == 1 && !declared.type.is_const && declared.type.space == Space::unstated) {
      for (auto own = syntax_.records.rbegin(); own != syntax_.records.rend(); ++own) {
        if (&*own != declared.type.record) continue;
        own->spelling = name;
        break;
      }
    }
  }
  end_statement();
}

void Parser::parameters(Routine& routine) {
  const std::size_t close = next().partner;
  k_ += next(1) == "void" && k_ + 2 == close ? 2 : 1;
  while (k_ < close && !accept("...")) {
    const Specifiers specified = specifiers();
    Declarator declared =
        declarator(specified.is_auto ? CType{.kind = CType::Kind::generic} : specified.type);
    if (declared.type.kind == CType::Kind::array && !declared.type.is_reference)
      declared.type = declared.type.plain();
    Variable& parameter = declare(t()[declared.name].text, declared.type);
    parameter.name = declared.name;
    parameter.is_parameter = parameter.is_private = true;
    routine.parameters.push_back(&parameter);
    if (accept("=")) {
      assignment();
    } else {
      routine.required = routine.parameters.size();
    }
    if (k_ < close) expect(",");
  }
  expect(")");
}

// Whether it had a body, which ends the declaration.
bool Parser::function(const Specifiers& specified, const Declarator& declared, Range written,
                      Record* record) {
  if (record && declared.name == none) record->is_plain = false;
  Routine& routine = syntax_.routines.emplace_back(Routine{.name = t()[declared.name].text,
                                                           .result = declared.type,
                                                           .specifiers = written,
                                                           .owner = record,
                                                           .is_kernel = specified.is_kernel});
  Routine* const outer = std::exchange(routine_, &routine);
  const CType outer_result = std::exchange(result_, declared.type);
  scopes_.emplace_back();
  parameters(routine);
  syntax_.routines_by_name.emplace(routine.name, &routine);
  const std::size_t tail = k_;
  const bool sets_members = next() == ":";
  while (k_ < t().size() && !next().closes() && next() != ";" && (sets_members || next() != ",") &&
         !(next() == "{" && !(sets_members && t()[k_ - 1].is_word())))
    k_ = t().after(k_);
  if (sets_members) syntax_.unread.emplace_back(piece_, Range{tail, k_});
  if (next() == "{") routine.body = statement();
  scopes_.pop_back();
  routine_ = outer;
  result_ = outer_result;
  return routine.body != nullptr;
}

void Parser::template_head() {
  const std::size_t end = past_angles(++k_);
  for (; k_ < end; ++k_) {
    if (!next(1).is_word() || !next(2).in(", > =")) continue;
    if (next().in("class typename")) {
      generic_names_.push_back(next(1).text);
    } else if (const std::optional<CType> type = named_type(next()); type && !look_up(next(1).text)) {
      declare(next(1).text, *type).type.is_const = true;
    }
  }
}

void Parser::items(std::size_t end, Record* record) {
  Statement* const outer = std::exchange(statement_, nullptr);
  while (k_ < end) item(end, record);
  statement_ = outer;
}

}  // namespace isokern::language
