//! World state as blocks of 32-bit words.
