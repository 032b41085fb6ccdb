//! `FileSpec`: where a content file lives, and which of its keys are cosmetic.

/// A content file, or a folder of files with one schema.
///
/// Every TOML key counts towards the content digest unless it is listed here. If in doubt, do not list a key: at worst,
/// editing it then gets old replays rejected needlessly. Never list a key that a rule reads, because after an edit to
/// it old replays would be accepted and then desync.
///
/// A pattern is a path of keys joined by `/`. In each part, `*` matches any key and `|` separates alternatives. An
/// array adds no part, so `chest/name` matches the name in every `[[chest]]`.
pub(super) struct FileSpec {
    /// The path under `assets/`. It ends with `/` for a folder.
    pub path: &'static str,
    /// Key patterns for the text, art and sound that no rule reads. The content digest skips them.
    pub cosmetic: &'static [&'static str],
    /// Key patterns for strings whose text is cosmetic. The content digest covers only whether each is absent, empty or
    /// non-empty.
    pub presence_only: &'static [&'static str],
    /// Key patterns for strings that hold rows of map cells. The content digest ignores the whitespace between rows.
    pub grids: &'static [&'static str],
    /// Key patterns for tables that hold an action or a spell. The content digest skips the text, art and sound at any
    /// depth in them, except that it covers whether each `effect` and `sound` is empty.
    pub actions: &'static [&'static str],
}

impl FileSpec {
    pub const fn new(path: &'static str, cosmetic: &'static [&'static str]) -> Self {
        Self { path, cosmetic, presence_only: &[], grids: &[], actions: &[] }
    }

    pub fn is_cosmetic(&self, keys: &[&str]) -> bool {
        any_matches(self.cosmetic, keys) || self.is_in_action(keys, &["name", "blurb", "icon", "art", "missile"])
    }

    pub fn counts_only_presence(&self, keys: &[&str]) -> bool {
        any_matches(self.presence_only, keys) || self.is_in_action(keys, &["effect", "sound"])
    }

    /// Returns whether `keys` leads into an action, and ends with one of `last_keys`.
    fn is_in_action(&self, keys: &[&str], last_keys: &[&str]) -> bool {
        keys.last().is_some_and(|last| last_keys.contains(last))
            && (1..keys.len()).any(|length| any_matches(self.actions, &keys[..length]))
    }

    /// Returns the folder whose files add rows to this table: `content/enemies/` for `content/enemies.toml`.
    pub fn parts_folder(&self) -> String {
        format!("{}/", self.path.trim_end_matches(".toml"))
    }

    /// Returns the path of the file for `id` in this folder.
    pub fn path_of(&self, id: &str) -> String {
        format!("{}{id}.toml", self.path)
    }
}

/// Returns whether any of `patterns` matches the whole TOML key path `keys`. For example, `*/name|art` matches
/// `["crypt", "name"]`.
pub(super) fn any_matches(patterns: &[&str], keys: &[&str]) -> bool {
    let part_matches = |part: &str, key: &str| part == "*" || part.split('|').any(|choice| choice == key);
    patterns.iter().any(|pattern| {
        let mut parts = pattern.rsplit('/');
        keys.iter().rev().all(|key| parts.next().is_some_and(|part| part_matches(part, key))) && parts.next().is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_whole_paths_only() {
        let matches = |keys: &[&str]| any_matches(&["*/name|art"], keys);
        assert!(matches(&["crypt", "name"]) && matches(&["crypt", "art"]));
        assert!(!matches(&["name"]) && !matches(&["crypt"]) && !matches(&["crypt", "names"]));
        assert!(!matches(&["crypt", "enemies", "name"]));
    }
}
