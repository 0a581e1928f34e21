//! Names, numbered in the order given and found by hash.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// Interned names, each within a scope. All share one string, so that preparing a domain allocates little.
#[derive(Debug, Default)]
pub(crate) struct NameTable {
    text: String,
    entries: Vec<NameSpan>,
    table: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

#[derive(Debug)]
struct NameSpan {
    scope: u32,
    start: usize,
    end: usize,
    hash: u64,
}

impl NameTable {
    pub(crate) fn with_capacity(names: usize) -> Self {
        let text = String::with_capacity(names * 16);
        let entries = Vec::with_capacity(names);
        Self { text, entries, table: HashTable::with_capacity(names), hasher: DefaultHashBuilder::default() }
    }

    /// Gives `name` the next number, and says whether it is new in its scope.
    pub(crate) fn push(&mut self, scope: u32, name: &str) -> bool {
        let hash = self.hasher.hash_one((scope, name));
        let is_new = self.find_hashed(hash, scope, name).is_none();
        self.entries.push(NameSpan { scope, start: self.text.len(), end: self.text.len() + name.len(), hash });
        self.text.push_str(name);
        if is_new {
            self.table.insert_unique(hash, self.len() - 1, |&known| self.entries[known as usize].hash);
        }
        is_new
    }

    pub(crate) fn find(&self, scope: u32, name: &str) -> Option<u32> {
        self.find_hashed(self.hasher.hash_one((scope, name)), scope, name)
    }

    fn find_hashed(&self, hash: u64, scope: u32, name: &str) -> Option<u32> {
        self.table.find(hash, |&known| self.entries[known as usize].scope == scope && self.get(known) == name).copied()
    }

    pub(crate) fn get(&self, number: u32) -> &str {
        let entry = &self.entries[number as usize];
        &self.text[entry.start..entry.end]
    }

    pub(crate) fn len(&self) -> u32 {
        self.entries.len() as u32
    }
}
