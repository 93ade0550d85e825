// 32-bit integers. Wider ones have been split into these, and narrower ones widened.

def ADD_INT : Binary<"ADD_INT", add, i32, "Adds.">;
def SUB_INT : Binary<"SUB_INT", sub, i32, "Subtracts.">;
def ADDC_UINT : Binary<"ADDC_UINT", AMDGPUcarry, i32, "The carry of a sum, without the sum.">;
def SUBB_UINT : Binary<"SUBB_UINT", AMDGPUborrow, i32, "The borrow of a difference.">;

def MIN_INT : Binary<"MIN_INT", smin, i32, "The smaller, signed.">;
def MAX_INT : Binary<"MAX_INT", smax, i32, "The larger, signed.">;
def MIN_UINT : Binary<"MIN_UINT", umin, i32, "The smaller, unsigned.">;
def MAX_UINT : Binary<"MAX_UINT", umax, i32, "The larger, unsigned.">;

def AND_INT : Binary<"AND_INT", and, i32, "Bitwise and.">;
def OR_INT : Binary<"OR_INT", or, i32, "Bitwise or.">;
def XOR_INT : Binary<"XOR_INT", xor, i32, "Bitwise exclusive or.">;
def NOT_INT : Unary<"NOT_INT", not, i32, "Inverts every bit.">;

def LSHL : Binary<"LSHL", shl, i32, "Shifts left.">;
def LSHR : Binary<"LSHR", srl, i32, "Shifts right, filling with zeros.">;
def ASHR : Binary<"ASHR", sra, i32, "Shifts right, filling with the sign.">;

def BIT_ALIGN_INT : Ternary<"BIT_ALIGN_INT", fshr, i32,
  "Shifts two joined words right and keeps the low one.">;
def : Pat<(rotr i32:$x, i32:$amount), (BIT_ALIGN_INT $x, $x, $amount)>;

let Slots = "vector" in {
  def BCNT_INT : Unary<"BCNT_INT", ctpop, i32, "Counts the one bits.">;
  def FFBH_UINT : Unary<"FFBH_UINT", ctlz_zero_undef, i32, "Counts leading zeros; -1 for zero.">;
  def FFBL_INT : Unary<"FFBL_INT", cttz_zero_undef, i32, "Counts trailing zeros; -1 for zero.">;
}
def : Pat<(AMDGPUffbl_b32 i32:$x), (FFBL_INT $x)>;

//--- Products. Only the transcendental unit has a multiplier of the full 32 bits.

let Slots = "trans", FillsGroupOnCayman = true in {
  def MULLO_INT : Binary<"MULLO_INT", mul, i32, "The low word of a product.">;
  def MULHI_INT : Binary<"MULHI_INT", mulhs, i32, "The high word of a signed product.">;
  def MULHI_UINT : Binary<"MULHI", mulhu, i32, "The high word of an unsigned product.">;
}

let Slots = "vector", FillsGroupOnCayman = true in {
  def MULHI_UINT24 : Binary<"MULHI_UINT24", AMDGPUmulhi_u24, i32,
    "The high word of a product of 24-bit numbers.">;
  def MULHI_INT24 : Binary<"MULHI_INT24", AMDGPUmulhi_i24, i32,
    "The high word of a product of signed 24-bit numbers.">, Requires<[IsCayman]>;
}

let Slots = "trans" in
def RECIP_UINT : Unary<"RECIP_UINT", AMDGPUurecip, i32, "2^32 / x, with which division starts.">,
                 Requires<[IsEvergreen]>;
