//! Bit streams and delta codecs over 32-bit words.
