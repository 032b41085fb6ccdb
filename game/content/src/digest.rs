//! The digest of one content file. It covers the parsed ids, numbers and map cells, so layout, comments, key order and
//! cosmetic keys do not change it.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use toml::de::{DeTable, DeValue};

use super::spec::{FileSpec, any_matches};

pub(super) fn digest_file(root: &DeValue, spec: &FileSpec) -> [u8; 32] {
    let mut hasher = FileHasher { spec, keys: Vec::new(), sha: Sha256::new() };
    hasher.value(root);
    hasher.sha.finalize().into()
}

/// The kind of a hashed token. The discriminants are hashed, so changing one changes the content digest, which
/// invalidates every replay.
#[derive(Clone, Copy)]
enum Token {
    TableStart = 0,
    ArrayStart = 1,
    End = 2,
    Key = 3,
    String = 4,
    /// A non-empty string whose text is cosmetic.
    AnyString = 5,
    GridRow = 6,
    /// A value that is written without quotes, such as a number.
    Literal = 7,
}

struct FileHasher<'a> {
    spec: &'a FileSpec,
    /// The TOML keys that lead from the file's root to the value being hashed.
    keys: Vec<&'a str>,
    sha: Sha256,
}

impl<'a> FileHasher<'a> {
    fn value(&mut self, value: &'a DeValue) {
        match value {
            DeValue::Table(table) => self.table(table),
            DeValue::Array(items) => {
                self.token(Token::ArrayStart, "");
                for item in items {
                    self.value(item.get_ref());
                }
                self.token(Token::End, "");
            }
            DeValue::String(text) => self.string(text),
            DeValue::Integer(integer) => match i64::from_str_radix(integer.as_str(), integer.radix()) {
                Ok(number) => self.token(Token::Literal, &number.to_string()),
                Err(_) => self.token(Token::Literal, &integer.to_string()),
            },
            DeValue::Boolean(flag) => self.token(Token::Literal, &flag.to_string()),
            DeValue::Float(float) => self.token(Token::Literal, float.as_str()),
            DeValue::Datetime(time) => self.token(Token::Literal, &time.to_string()),
        }
    }

    fn table(&mut self, table: &'a DeTable) {
        // Sort the keys, because `DeTable` keeps the file's order if any crate in the build enables toml's
        // `preserve_order`.
        let sorted: BTreeMap<&str, _> = table.iter().map(|(key, value)| (&**key.get_ref(), value.get_ref())).collect();
        self.token(Token::TableStart, "");
        for (key, value) in sorted {
            self.keys.push(key);
            if !self.spec.is_cosmetic(&self.keys) {
                self.token(Token::Key, key);
                self.value(value);
            }
            self.keys.pop();
        }
        self.token(Token::End, "");
    }

    fn string(&mut self, text: &str) {
        if any_matches(self.spec.grids, &self.keys) {
            for row in text.split_whitespace() {
                self.token(Token::GridRow, row);
            }
        } else if !text.is_empty() && self.spec.counts_only_presence(&self.keys) {
            self.token(Token::AnyString, "");
        } else {
            self.token(Token::String, text);
        }
    }

    fn token(&mut self, token: Token, text: &str) {
        self.sha.update([token as u8]);
        self.sha.update((text.len() as u32).to_le_bytes());
        self.sha.update(text);
    }
}
