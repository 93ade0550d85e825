//! The target-independent pipeline from IR to machine code.
