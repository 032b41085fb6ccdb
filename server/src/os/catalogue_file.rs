//! Loads an owner's cosmetic catalogue: the file that `--catalogue` names, or else the content folder's.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use game::content::Content;

use super::content_dir::{CATALOGUE, is_a_catalogue, list_files};

const MAX_BYTES: u64 = 1_000_000;

/// Replaces the content's catalogue with the owner's, if there is one. After an error the built-in one is still there.
pub fn apply(content: &mut Content, file: Option<&Path>, content_folder: Option<&Path>) -> Result<()> {
    let found = match (file, content_folder) {
        (None, Some(folder)) => find(folder)?,
        _ => file.map(PathBuf::from),
    };
    let Some(path) = found else { return Ok(()) };
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let read = File::open(&path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    ensure!(
        read.with_context(|| format!("cannot read {name}"))? as u64 <= MAX_BYTES,
        "{name}: a catalogue is at most 1 MB"
    );
    content.catalogue = content.parse_catalogue(&name, &bytes)?;
    Ok(())
}

/// Returns a content folder's catalogue, if it has one. One in the wrong place is an error that says where it belongs.
pub fn find(folder: &Path) -> Result<Option<PathBuf>> {
    let mut catalogues = list_files(folder)?.into_iter().filter(|path| is_a_catalogue(path));
    match catalogues.clone().find(|path| path == CATALOGUE).or_else(|| catalogues.next()) {
        Some(path) if path != CATALOGUE => {
            bail!("{} is not used; it belongs at {}", folder.join(path).display(), folder.join(CATALOGUE).display())
        }
        path => Ok(path.map(|path| folder.join(path))),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use game::content::Catalogue;

    use super::*;
    use crate::os::content_dir;

    const HAT: &str = "[[cosmetic]]\nid = 'hat'\nkind = 'title'\nname = 'Hat'\n";
    const PACKAGE: &str = "[[package]]\nid = 'small'\ncredits = 100\nbonus = 5\nprice = { XMR = '0.01' }\n";

    /// Loads a content folder that holds one file. Returns the catalogue that is then in use, and any message.
    fn load(path: &str, bytes: &[u8]) -> (Catalogue, String) {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir_all(folder.path().join("content")).unwrap();
        fs::write(folder.path().join(path), bytes).unwrap();
        let mut content = content_dir::load(Some(folder.path())).unwrap();
        let message = apply(&mut content, None, Some(folder.path())).err().map(|error| format!("{error:#}"));
        assert_eq!(content.digest, Content::embedded().unwrap().digest);
        (content.catalogue, message.unwrap_or_default().replace(&format!("{}/", folder.path().display()), ""))
    }

    #[test]
    fn a_catalogue_replaces_the_tables_that_it_has_however_it_was_saved() {
        let (own, message) = load(CATALOGUE, format!("\u{feff}{HAT}").replace('\n', "\r\n").as_bytes());
        assert_eq!((own.cosmetics.len(), own.earnings.boss, &*message), (1, 10, ""));
        let (own, message) = load(CATALOGUE, PACKAGE.as_bytes());
        assert_eq!((own.cosmetics.len() >= 40, own.packages[0].bonus, &*message), (true, 5, ""));
    }

    #[test]
    fn a_broken_huge_or_misplaced_catalogue_is_named_with_the_cause_and_the_built_in_one_stays() {
        let many: String = (0..501).map(|number| HAT.replace("hat", &format!("hat{number}"))).collect();
        for (path, text, expected) in [
            (CATALOGUE, format!("{HAT}credit = 5"), "catalogue.toml, line 5: unknown field `credit`"),
            (CATALOGUE, format!("{HAT}credits = -5"), "catalogue.toml, line 5: invalid value: integer `-5`"),
            (CATALOGUE, format!("{HAT}tier = 'gold'"), "catalogue.toml, line 5: unknown variant `gold`"),
            (CATALOGUE, format!("{HAT}{HAT}"), "catalogue.toml, line 5: the id \"hat\" is used twice"),
            (CATALOGUE, format!("{HAT}trophy = 'x'"), "catalogue.toml, line 1: in \"hat\", there is no trophy \"x\""),
            (CATALOGUE, HAT.replace("title", "pet"), "catalogue.toml, line 1: in \"hat\", art is missing"),
            (
                CATALOGUE,
                HAT.replace("'title'", "'style'\nart = 'tiled'"),
                "catalogue.toml, line 1: in \"hat\", the tiled",
            ),
            (CATALOGUE, PACKAGE.replace("0.01", "0,01"), "catalogue.toml, line 1: in \"small\", price gives each"),
            (
                CATALOGUE,
                format!("{HAT}{}", HAT.replace("hat", "cap")).replace("'title'", "'style'\nart = 'iso'"),
                "catalogue.toml, line 6: the style or pack \"iso\" is listed twice",
            ),
            (
                CATALOGUE,
                PACKAGE.replace("XMR", "xmr"),
                "catalogue.toml, line 1: in \"small\", there is no chain \"xmr\"",
            ),
            (
                CATALOGUE,
                PACKAGE.replace("0.01", "0.0000000000001"),
                "catalogue.toml, line 1: in \"small\", price gives each",
            ),
            (CATALOGUE, String::new(), "catalogue.toml, line 1: the file has no [[cosmetic]]"),
            (CATALOGUE, many, "catalogue.toml, line 2001: a catalogue has at most 500 entries"),
            (CATALOGUE, "#".repeat(1_000_001), "catalogue.toml: a catalogue is at most 1 MB"),
            ("content/catalogue.toml", HAT.into(), "content/catalogue.toml is not used; it belongs at catalogue.toml"),
            ("Catalog.toml.txt", HAT.into(), "Catalog.toml.txt is not used; it belongs at catalogue.toml"),
        ] {
            let (in_use, message) = load(path, text.as_bytes());
            assert!(message.starts_with(expected), "{message}");
            assert!(in_use.cosmetics.len() >= 40 && in_use.packages.is_empty());
        }
        assert_eq!(load(CATALOGUE, b"\xff\xfe[\0").1, "catalogue.toml, line 1: the file must be saved as UTF-8");
    }
}
