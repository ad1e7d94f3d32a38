//! An empty database of either kind, and plain SQL on it.

use tickstone::service::{Service, ServiceDesc, ServiceOptions};

pub struct Store {
    pub url: String,
    _folder: Option<tempfile::TempDir>,
}

impl Store {
    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { url: folder.path().join("game.db").to_str().unwrap().to_owned(), _folder: Some(folder) }
    }

    /// On the server that the tests share.
    #[cfg(all(feature = "postgres", unix))]
    pub fn postgres() -> Self {
        use crate::cluster::Cluster;
        static SHARED: std::sync::OnceLock<Cluster> = std::sync::OnceLock::new();
        Self::on(SHARED.get_or_init(|| {
            let cluster = Cluster::new();
            cluster.run(&mut cluster.starter("-c max_connections=300"));
            cluster
        }))
    }

    #[cfg(all(feature = "postgres", unix))]
    pub fn on(cluster: &crate::cluster::Cluster) -> Self {
        use std::sync::atomic::{AtomicU32, Ordering};
        static LAST: AtomicU32 = AtomicU32::new(0);
        let (url, schema) = (cluster.url("postgres"), LAST.fetch_add(1, Ordering::Relaxed));
        let store = Self { url: format!("{url}?options=-csearch_path%3Dgame{schema}"), _folder: None };
        store.sql(&format!("CREATE SCHEMA game{schema}"));
        store
    }

    pub fn options(&self) -> ServiceOptions {
        ServiceOptions::new(&self.url)
    }

    /// Inserts a row as an earlier release, or a person, might have.
    pub fn put_json(&self, component: &str, key: &str, json: &str) {
        drop(Service::open(ServiceDesc::default(), self.options()).unwrap());
        self.sql(&format!("INSERT INTO tickstone_components VALUES ('{key}', '{component}', 1, '{json}')"));
    }

    /// Keeps every commit waiting until the result is dropped.
    pub fn lock(&self) -> Box<dyn std::any::Any> {
        #[cfg(feature = "postgres")]
        if self.url.starts_with("postgresql:") {
            let mut client = postgres::Client::connect(&self.url, postgres::NoTls).unwrap();
            client.batch_execute("BEGIN; LOCK tickstone_components").unwrap();
            return Box::new(client);
        }
        let connection = rusqlite::Connection::open(&self.url).unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        Box::new(connection)
    }

    /// The first column of each row, which must be text.
    pub fn sql(&self, statement: &str) -> Vec<String> {
        #[cfg(feature = "postgres")]
        if self.url.starts_with("postgresql:") {
            let rows = postgres::Client::connect(&self.url, postgres::NoTls).unwrap().query(statement, &[]);
            return rows.unwrap().iter().map(|row| row.get(0)).collect();
        }
        let connection = rusqlite::Connection::open(&self.url).unwrap();
        let mut statement = connection.prepare(statement).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }
}
