//! LLVM IR: its data model, parser and verifier.
