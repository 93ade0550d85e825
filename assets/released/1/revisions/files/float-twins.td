// Loads, stores and moves for floats. They print just what those for bits do.

def Float32OrImm : RegisterOperand<Float32Regs>;
def Float64OrImm : RegisterOperand<Float64Regs>;

defm f32 : Load<Float32Regs, 1, any_load, ld, [f32]>;
defm f64 : Load<Float64Regs, 1, any_load, ld, [f64]>;
defm f32 : Store<Float32OrImm, 1, any_store, [f32]>;
defm f64 : Store<Float64OrImm, 1, any_store, [f64]>;

// A bitcast between an integer and a float is a move.
class BitConvert<RegTyInfo to, RegTyInfo from>
    : NVPTXInst<(outs to.RC:$dst), (ins from.RC:$a), "mov.b" # to.Size # " \t$dst, $a;",
                [(set to.Ty:$dst, (bitconvert from.Ty:$a))]>;

def BITCONVERT_32_I2F : BitConvert<F32RT, I32RT>;
def BITCONVERT_32_F2I : BitConvert<I32RT, F32RT>;
def BITCONVERT_64_I2F : BitConvert<F64RT, I64RT>;
def BITCONVERT_64_F2I : BitConvert<I64RT, F64RT>;
