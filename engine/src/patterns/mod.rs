//! Pattern sets: records to typed patterns, instructions and legality.
