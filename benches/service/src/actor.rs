//! A classic actor: a key is loaded whole, and its requests run one at a time, each with its own transaction.
//!
//! It is given every advantage. Its requests come in a plain loop, with no mailbox, lock or second thread to wake.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::Connection;

use crate::game::{Block, COMPONENTS, Task, name};

pub struct Actors {
    database: Connection,
    names: [String; COMPONENTS],
    resident: HashMap<i64, Box<[Block; COMPONENTS]>>,
}

impl Actors {
    pub fn open(file: &Path) -> Self {
        let database = Connection::open(file).unwrap();
        database
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
            .unwrap();
        Self { database, names: std::array::from_fn(name), resident: HashMap::new() }
    }

    /// Gives each of the keys all ten components.
    pub fn populate(&self, keys: i64) {
        let (transaction, json) = (self.database.unchecked_transaction().unwrap(), Block::first().to_json());
        let mut insert =
            self.database.prepare("INSERT INTO tickstone_components VALUES (?1, ?2, 1, ?3)").unwrap();
        for (key, name) in (0..keys).flat_map(|key| self.names.iter().map(move |name| (key, name))) {
            insert.execute((key.to_string(), name, &json)).unwrap();
        }
        transaction.commit().unwrap();
    }

    pub fn request(&mut self, key: i64, component: usize, task: Task) -> u64 {
        let Self { database, names, resident } = self;
        let blocks = resident.entry(key).or_insert_with(|| {
            let select = "SELECT value FROM tickstone_components WHERE key = ?1 ORDER BY component";
            let mut select = database.prepare_cached(select).unwrap();
            let mut rows = select.query_map([key.to_string()], |row| row.get::<_, String>(0)).unwrap();
            Box::new(std::array::from_fn(|_| Block::from_json(&rows.next().unwrap().unwrap())))
        });
        let reply = task.run(&mut blocks[component]);
        if task.writes {
            let update = "UPDATE tickstone_components SET value = ?3, version = version + 1 WHERE key = ?1 AND component = ?2";
            let row = (key.to_string(), &names[component], blocks[component].to_json());
            assert_eq!(database.prepare_cached(update).unwrap().execute(row), Ok(1));
        }
        reply
    }

    /// Every stored value.
    pub fn contents(&self) -> Vec<Block> {
        let mut select =
            self.database.prepare("SELECT value FROM tickstone_components ORDER BY key, component").unwrap();
        select
            .query_map([], |row| Ok(Block::from_json(&row.get::<_, String>(0)?)))
            .unwrap()
            .map(Result::unwrap)
            .collect()
    }
}
