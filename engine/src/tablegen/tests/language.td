// Every construct of the language, once or twice. llvm-tblgen 22 must agree on all of it.

/* Comments /* nest */. */
#define FAST
#ifdef FAST
#ifndef SLOW // Not defined.
defvar speed = 2;
#else
not even tokens: " @
#endif
#else
#ifdef FAST
#endif
defvar speed = 1;
#endif

deftype Byte = bits<8>;
class Node;
class Node { string Label = NAME; }
def add : Node;
def mul : Node;

class Reg<string name, int number = 0, Byte encoding = !add(number, 0x10)> {
  string Name = name;
  int Number = number;
  Byte Encoding = encoding;
  int Twice = !mul(Number, 2);
  assert !ge(number, 0), name # " has a negative number";
}

defset list<Reg> Regs = {
  foreach i = [9, 10] in def R#i : Reg<"r" # i, i>;
  def SP : Reg<"sp", encoding = 0b11110000> { let Number = 7; }
}

def Literals {
  int Hex = 0xffffffffffffffff;
  int Signed = +5;
  int Speed = speed;
  bit Yes = true;
  string Joined = "a\t" "\"b\"";
  code Code = [{ return "x"; }];
  bits<6> Mixed = { 1, 0b01, 6{2-0} };
  bits<3> Reversed = Mixed{0...2};
  bits<2> Negative = -1;
  list<int> Empty = [];
  list<list<bit>> Nested = [[1, 0,], []<bit>];
  dag Tree = (add:$sum (mul 1:$a, $b), "s", ?);
  string 8i8 = "a name may start with digits";
}

def Numbers {
  list<int> Arithmetic = [!add(1, 2, 3), !sub(1, 2), !mul(2, 3, 4), !div(-7, 2), !logtwo(1025)];
  list<int> Logic = [!and(6, 3), !or(4, 1), !xor(6, 3), !not(5)];
  list<int> Shifts = [!shl(1, 63), !sra(-8, 1), !srl(-8, 60)];
  list<bit> Order = [!eq(0b11, 3), !ne(add, mul), !lt("a", "b"), !le(2, 1), !gt(2, 1), !ge(1, 1)];
  string Chosen = !cond(!lt(speed, 2): "slow", true: "fast");
  int Unknown;
  list<int> Tests = [!initialized(?), !isa<Reg>(SP), !isa<Reg>(add), !exists<Reg>("R9"),
                     !exists<Reg>("add"), !exists<Reg>("R11"), !exists<Node>("late")];
}
def late : Node;

def Strings {
  string Pasted = "r" # 1 # SP # undefined # 0b11;
  list<string> Cut = [!substr("selection", 3), !substr("selection", 0, 3), !subst("e", "E", "level")];
  list<int> Found = [!find("banana", "an"), !find("banana", "an", 2), !find("a", "b"), !size("ab")];
  string Cases = !strconcat(!toupper("up"), "-", !tolower("DOWN"));
  list<string> Woven = [!interleave([1, 2], "+"), !interleave(["a", "b"], ""), !interleave([]<int>, ",")];
  list<bit> Matches = [!match("v4f32", "^v[0-9]+f"), !match("i32", "^[[:digit:]]")];
  list<string> Shown = [!repr([1, 2]), !repr(add), !cast<string>(42)];
}

def Lists {
  defvar five = [10, 11, 12, 13, 14];
  list<int> Slices = five[0, 4...3] # five[1-2] # five[[0, 0]] # five[1,] # [five[2]];
  list<int> Ranges = !listconcat(!range(2), !range(5, 7), !range(9, 0, -4), !range(3, 1), !range(["a"]));
  list<int> Edited = !listremove(!listflatten([[1, 2], !listsplat(3, 2)]), [2]);
  list<int> Ends = [!head(five), !size(!tail(five)), !empty(five)];
  list<string> Names = !foreach(reg, !filter(reg, Regs, !gt(reg.Number, 7)), reg.Name);
  int Sum = !foldl(0, five, total, item, !add(total, item));
  list<Reg> All = !instances<Reg>();
  list<Reg> Some = !instances<Reg>("^R");
}

def Dags {
  defvar tree = (add 1:$a, SP:$b);
  dag Joined = !con(tree, (? 3), (add:$n));
  dag Built = !dag(mul, [1, 2], ["x", ?]);
  dag Unnamed = !dag(mul, [SP], ?);
  dag Mapped = !foreach(leaf, (add (add R9), R9:$r), !subst(R9, R10, !subst(add, mul, leaf)));
  dag Changed = !setdagopname(!setdagname(!setdagarg(!setdagop(tree, mul), "a", 5), 1, "c"), "top");
  Node Operator = !getdagop<Node>(tree);
  list<string> Names = [!getdagname(tree, 1), !getdagopname(Changed)];
  list<int> Arguments = [!getdagarg<int>(tree, "a"), !getdagarg<int>(tree, 1), !size(tree)];
}

// A class as a function, which may call itself.
class Factorial<int n> {
  int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value));
}
class Itself<Node node> { Node Self = node; }
def Recursive : Node, Itself<Recursive> { int Six = Factorial<3>.Value; }

// An encoding keeps its references to operands.
class Encoded<bits<2> opcode> {
  field bits<6> Inst;
  bits<3> operand;
  let Inst{5-4} = opcode;
  let Inst{0...2} = operand;
}
let Inst<3> = 1 in def Load : Encoded<2>;

class Tagged { list<string> Tags = []; }
class Left : Tagged;
class Right : Tagged;
def Diamond : Left, Right;

multiclass Pair<int base, bits<2> mode = 1> {
  def _lo : Reg<NAME # ".lo", base>;
  def hi_ # NAME : Reg<!cast<Reg>(NAME # "_lo").Name # "+1", !add(base, 1)>;
  if !eq(mode, -1) then def _raw;
  else if !eq(mode, 3) then { defvar name = "_three"; def name; }
}
multiclass Inherited<int base> : Pair<base, -1> {
  def : Itself<add>;
}
multiclass Many<list<int> bases> {
  foreach base = bases in defm _ # base : Inherited<base>;
  assert !size(bases), "no bases";
}
let Tags = ["many"] in defm A : Many<[2, 4]>, Tagged;
defm B : Pair<0, -1>;
defm : Pair<6>;

foreach i = {1-2, 5} in foreach j = !range(i, 1, -1) in
  if !lt(j, 4) then def Cell#i#_#j;
foreach x = [1] in def Shadowed { list<int> Doubled = !foreach(x, !range(x, 3), !mul(x, 2)); }
if !exists<Node>("absent") then def Never; else def Fallback;
dump "speed is " # !cast<string>(speed);
