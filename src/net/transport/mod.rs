//! Encrypted connections over datagrams.
