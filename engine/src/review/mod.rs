//! Compares and checks pattern sets.
