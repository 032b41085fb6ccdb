//! The codex: the in-game encyclopedia of what a character has discovered.

use serde::{Deserialize, Serialize};

/// One entry of the codex. An undiscovered entry has only art, which is shown as a silhouette, and
/// perhaps a text that says where to look.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodexPage {
    /// The art name of the entry's picture.
    pub art: String,
    /// The entry's display name. `None` until the entry is discovered.
    pub name: Option<String>,
    /// Short facts, such as where an enemy lives.
    pub facts: Vec<String>,
    /// A description of a sentence or two.
    pub text: String,
}

/// One category of codex entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodexChapter {
    /// The category's display name.
    pub name: String,
    /// The entries, in display order.
    pub pages: Vec<CodexPage>,
}
