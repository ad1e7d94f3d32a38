//! What is loaded, and what is let go.

use std::time::{Duration, Instant};

use tickstone::service::{Home, Request, Status};

use crate::bank::{Bank, PATIENCE, assert_ends};
use crate::store::Store;

on_each_database!(
    only_what_is_named_is_loaded_and_only_once,
    the_longest_unused_is_evicted_under_the_budget,
    idle_components_are_evicted_by_age,
    a_transient_component_is_never_stored_nor_evicted_for_room,
    a_damaged_row_fails_only_the_requests_that_need_it,
);

fn only_what_is_named_is_loaded_and_only_once(store: &Store) {
    let first = Bank::open(store.options());
    ["ada", "bo"].iter().for_each(|key| assert_eq!(first.number(first.earn(key, 5)), 5));
    first.ask(Request::write(first.notes, "ada", None).payload("1"));

    let bank = Bank::open(store.options());
    (0..20).for_each(|_| bank.submit(Request::read(bank.gold, "ada")).unwrap());
    (0..20).for_each(|_| assert_eq!(bank.reply().value(), Some(5_i64)));
    let before = bank.stats();
    assert_eq!((before.loads, before.resident, before.requests), (1, 1, 20));
    assert!(Duration::ZERO < before.latency_median && before.latency_median <= before.latency_p99);

    assert_eq!(bank.ask(bank.trade("ada", "bo", "ada", 1)).loaded, 0b110);
    assert_eq!((bank.stats().loads, bank.stats().hits), (3, before.hits + 1));
}

fn the_longest_unused_is_evicted_under_the_budget(store: &Store) {
    let mut options = store.options();
    options.memory_budget = 1000;
    let bank = Bank::open(options);
    for key in 1..=40 {
        bank.number(bank.earn(&key.to_string(), key));
        assert_eq!(bank.ask(Request::read(bank.gold, 1)).loaded, 0);
        assert!(bank.stats().resident_bytes <= 1000);
    }
    let evicted = bank.ask(Request::read(bank.gold, 2));
    assert_eq!((evicted.loaded, evicted.value()), (1, Some(2_i64)));
    assert_eq!(bank.stats().evictions + bank.stats().resident, 41);
}

fn idle_components_are_evicted_by_age(store: &Store) {
    let mut options = store.options();
    options.max_idle = Duration::from_millis(10);
    let (bank, start) = (Bank::open(options), Instant::now());
    bank.number(bank.earn("ada", 5));
    while bank.stats().resident > 0 {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!((bank.stats().resident_bytes, bank.gold_of("ada"), bank.stats().loads), (0, 5, 2));
}

fn a_transient_component_is_never_stored_nor_evicted_for_room(store: &Store) {
    let mut options = store.options();
    options.memory_budget = 1;
    let bank = Bank::at(Home::Transient, options);
    assert_eq!([1, 2].map(|amount| bank.number(bank.earn("ada", amount))), [1, 3]);
    assert_eq!((store.sql("SELECT key FROM tickstone_components").len(), bank.stats().commits), (0, 0));
}

fn a_damaged_row_fails_only_the_requests_that_need_it(store: &Store) {
    store.put_json("Gold", "ada", r#"{"amount": "plenty"}"#);
    store.put_json("Gold", "bo", r#"{"amount": 2}"#);
    let bank = Bank::open(store.options());
    let cause = "'Gold' of 'ada' could not be loaded: field 'amount'";
    assert_ends(&bank.ask(bank.trade("bo", "ada", "broker", 1)), Status::Unavailable, cause);
    assert_ends(&bank.ask(Request::write(bank.notes, "ada", None).payload("1")), Status::Done, "");
    assert_eq!(bank.gold_of("bo"), 2);

    store.sql(r#"UPDATE tickstone_components SET value = '{"amount": 7}' WHERE component = 'Gold'"#);
    assert_eq!(bank.gold_of("ada"), 7);
}
