//! The service, on SQLite and on PostgreSQL. `cargo xtask test rust` provides the second.

#![cfg(feature = "sqlite")]

/// Makes a test of each function for each database.
macro_rules! on_each_database {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test] fn $test() { super::$test(&$crate::store::Store::sqlite()) })*
        }

        #[cfg(all(feature = "postgres", unix))]
        mod postgres {
            $(#[test] fn $test() { super::$test(&$crate::store::Store::postgres()) })*
        }
    };
}

mod bank;
mod cache;
#[cfg(all(feature = "postgres", unix))]
mod cluster;
#[cfg(unix)]
mod faults;
mod hosts;
mod requests;
mod samples;
mod store;
mod values;
