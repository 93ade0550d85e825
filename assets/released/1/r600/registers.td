// A thread has up to 128 registers of four 32-bit channels. The last four are set aside for values
// that die within a clause, and are not used here.

defvar LastRegister = 123;

foreach n = 0...LastRegister in {
  foreach channel = ["X", "Y", "Z", "W"] in
    def "T"#n#"_"#channel : Register<"T"#n#"."#channel>;
  def "T"#n#"_XY" : Register<"T"#n#".XY">;
  def "T"#n#"_XYZW" : Register<"T"#n#".XYZW">;
}

foreach n = 0...3 in
  def "sub"#n : SubRegIndex<32, !mul(n, 32)>;

class R600Class<list<ValueType> types, int size, dag members, string summary>
    : RegisterClass<"R600", types, size, members> {
  let Size = size;
  let Summary = summary;
  bit OnlyX = false;
}

def R600_Reg32 : R600Class<[i32, f32, i1], 32,
  (add (sequence "T%u_X", 0, LastRegister), (sequence "T%u_Y", 0, LastRegister),
       (sequence "T%u_Z", 0, LastRegister), (sequence "T%u_W", 0, LastRegister)),
  "One channel of a register. The channel decides which slot of a group computes it.">;

let OnlyX = true in
def R600_TReg32_X : R600Class<[i32, f32], 32, (sequence "T%u_X", 0, LastRegister),
  "Channel X of a register, where fetches and stores keep an address or a single word.">;

def R600_Reg64 : R600Class<[v2i32, v2f32], 64, (sequence "T%u_XY", 0, LastRegister),
  "Channels X and Y of one register.">;
def R600_Reg128 : R600Class<[v4i32, v4f32], 128, (sequence "T%u_XYZW", 0, LastRegister),
  "All four channels of one register.">;

//--- Operands that passes put in after register allocation

// What each slot of the previous group computed. Reading it takes no port of the register file.
foreach channel = ["X", "Y", "Z", "W"] in
  def "PV_"#channel : Register<"PV."#channel>;
def PS : Register<"PS">;

def OQAP : Register<"OQAP">;               // The queue of results from the local data share.
def AR_X : Register<"AR.x">;               // The address register,
def INDEXED : Register<"T(0 + AR.x).X+">;  // and the register whose number it holds.
