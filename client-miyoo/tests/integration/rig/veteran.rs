//! A test fixture: a high-level character, written straight into the database.

use std::path::Path;

use game::content::{Content, Sources};
use game::core::rng::{Rng, RngStream};
use game::progression::character::LevelProgress;
use game::progression::item::Item;
use protocol::{ItemId, Rarity, Slot};
use rusqlite::params;
use serde_json::json;

use super::{Host, Player};

/// Returns SQL that finishes the main quests before `quest` for every character, and meets the goal of that one.
pub fn skip_story_to(quest: &str) -> String {
    let quests = Content::embedded().unwrap().campaign.quests;
    let earlier = quests.iter().take_while(|it| it.id != quest).filter(|it| it.is_main);
    let finish = |id| format!("INSERT OR IGNORE INTO awards SELECT id, 'quest', '{id}', 0, 0 FROM characters;");
    let earlier: String = earlier.map(|it| finish(&it.id)).collect();
    format!(
        "{earlier} INSERT OR REPLACE INTO progress SELECT id, 'quest', '{quest}', 9 FROM characters;
         UPDATE characters SET tracked_quest = '{quest}';"
    )
}

impl Host {
    /// Starts the server and launches a client whose character, Wren, is in town at level 16. The character wears rare
    /// gear, has 18 unique items and 22 others in its stash, and has every enemy, biome and unique in its codex.
    pub async fn launch_veteran(&self, device: &Path, class: &str, sources: &Sources) -> Player {
        self.restart_with(1, sources).await;
        self.launch(device, Some("Wren")).play("until hub").await;
        self.stop().await;
        let db = self.database();
        let content = Content::embedded().unwrap();
        let mut rng = Rng::new(1.into(), RngStream::Town);
        let sql = "UPDATE characters SET class = ?, experience = ?, crux = 1500, aether = 140, potion = 2";
        db.execute(sql, params![class, LevelProgress::experience_at(16) + 4000]).unwrap();
        db.execute_batch("DELETE FROM items; UPDATE world SET next_item_id = 1000").unwrap();

        let mut roll_item = |rarity| Item::roll_with_rarity(ItemId(0), rarity, &content, &mut rng);
        let worn = Slot::ALL
            .map(|slot| std::iter::repeat_with(|| roll_item(Rarity::Rare)).find(|item| item.slot == slot).unwrap());
        let uniques = content.uniques.keys().step_by(3).take(18).map(|id| Item::plain(ItemId(0), id, &content));
        let drops = Rarity::ALL.into_iter().cycle().take(22).map(roll_item);
        let items = worn.into_iter().map(|item| (item, "worn")).chain(uniques.chain(drops).map(|item| (item, "stash")));
        for (item, holder) in items {
            let slot = json!(item.slot);
            let rarity = json!(item.rarity);
            let rolls = json!({ "affixes": item.affixes, "augments": item.augments });
            let sql = "INSERT INTO items (base, slot, rarity, rolls, starter, locked, holder, character_id) VALUES (?, ?, ?, ?, 0, 0, ?, 1)";
            db.execute(sql, params![item.base, slot.as_str(), rarity.as_str(), rolls.to_string(), holder]).unwrap();
        }
        let enemies = content.enemies.keys().chain(content.bosses.keys()).map(|id| ("foe", id));
        let uniques = content.uniques.keys().map(|id| ("unique", id));
        for (subject, id) in enemies.chain(content.biomes.keys().map(|id| ("biome", id))).chain(uniques) {
            db.execute("INSERT INTO codex VALUES (1, ?, ?, ?)", params![subject, id, rng.between(1, 300)]).unwrap();
        }
        std::mem::drop(db);
        self.restart_with(1, sources).await;
        let mut player = self.launch(device, Some("Wren"));
        player.play("until hub").await;
        player
    }
}
