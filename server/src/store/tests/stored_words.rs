//! Tests that fixed text does not change: the names under which enums are stored, and the wording of refusals.

use game::content::Task;
use protocol::{NoticeKind, Rarity};

use super::*;
use crate::store::db::columns::DbEnum;
use crate::store::inventory::items::DestroyReason;
use crate::store::inventory::stock::StockReason;
use crate::store::runs::state::RunState;
use crate::store::tower::refusal::TowerRefusal;

fn assert_stored_as<T: DbEnum + PartialEq + std::fmt::Debug>(names: &[(T, &str)]) {
    for &(value, name) in names {
        assert_eq!(value.db_name(), name);
        assert_eq!(T::from_db_name(name), Some(value));
    }
    assert_eq!(T::from_db_name("no such name"), None);
}

#[test]
fn enums_are_stored_under_the_names_that_release_1_used() {
    assert_stored_as(&[(RunState::Open, "open"), (RunState::Finished, "finished"), (RunState::Aborted, "aborted")]);
    assert_stored_as(&[(Task::Kill, "kill"), (Task::Collect(Rarity::Epic), "collect epic")]);
    assert_stored_as(&[(NoticeKind::Info, "notice"), (NoticeKind::Gift, "gift"), (NoticeKind::Bounty, "bounty")]);
    assert_stored_as(&[
        (DestroyReason::SoldInTown, "sold"),
        (DestroyReason::SoldInDungeon, "sold in a dungeon"),
        (DestroyReason::Discarded, "discarded"),
        (DestroyReason::Death, "death"),
        (DestroyReason::LeftBehind, "left behind"),
        (DestroyReason::RunAborted, "run called off"),
    ]);
    let stock = [StockReason::Bought, StockReason::Used, StockReason::Opened, StockReason::FloorCleared { number: 5 }];
    assert_eq!(stock.map(|reason| reason.to_string()), ["bought", "used", "opened", "Floor 5"]);
}

#[tokio::test]
async fn the_notices_that_release_1_stored_keep_their_sounds_and_an_unknown_sound_is_general_news() {
    let world = TestWorld::with_balances(0, 0).await;
    let notices = world.call(|tx, hero| {
        for sound in ["notice", "gift", "bounty", "", "kazoo"] {
            tx.execute("INSERT INTO notices (character_id, text, sound) VALUES (?, 'news', ?)", (hero.0, sound))?;
        }
        notices::take(tx, hero)
    });
    let kinds: Vec<NoticeKind> = notices.await.unwrap().into_iter().map(|(_, kind)| kind).collect();
    assert_eq!(kinds, [NoticeKind::Info, NoticeKind::Gift, NoticeKind::Bounty, NoticeKind::Silent, NoticeKind::Info]);
}

#[tokio::test]
async fn only_an_item_sold_in_town_can_stop_being_destroyed() {
    let world = TestWorld::with_balances(0, 0).await;
    let item = ItemId(world.gear_up(2).await.0 + 1);
    world.call(move |tx, hero| stash::discard(tx, hero, item)).await.unwrap();
    for reason in [DestroyReason::Discarded, DestroyReason::SoldInTown] {
        let undo =
            world.call(move |tx, hero| items::transfer(tx, item, Holder::Destroyed(reason), Holder::Stash(hero)));
        assert!(matches!(undo.await, Err(StoreError::Failed(_))), "{reason:?}");
    }
}

#[test]
fn a_refusal_is_worded_with_its_values() {
    let names = vec!["Ash".into(), "Wren".into()];
    for (refusal, words) in [
        (StoreRefusal::NotEnough { currency: Currency::Aether, shortfall: 1 }, "You need 1 more Aether."),
        (StoreRefusal::NotEnough { currency: Currency::Crux, shortfall: 500 }, "You need 500 more Crux."),
        (StoreRefusal::Banned { reason: String::new() }, "You are banned from this server."),
        (StoreRefusal::Banned { reason: "Spam.".into() }, "You are banned from this server. Spam."),
        (StoreRefusal::NoSuchCharacter { name: "Ash".into() }, "no character is called \"Ash\""),
        (TowerRefusal::MembersNotReady { names }.into(), "Waiting for Ash and Wren."),
        (TowerRefusal::NotEnoughTokens { shortfall: 90 }.into(), "You need 90 more tokens."),
        (TowerRefusal::CrateNotOwned { name: "Mythic Crate".into() }.into(), "You have no Mythic Crate."),
        (TowerRefusal::InBattle.into(), "Finish the fight first."),
        (TowerRefusal::NotOnSafeFloor.into(), "That must wait for a safe floor."),
        (TowerRefusal::NoSuchAnimal.into(), "You do not have that animal."),
    ] {
        assert_eq!(StoreError::Refused(refusal).to_string(), words);
    }
    assert_ne!(StoreRefusal::from(TowerRefusal::InBattle), TowerRefusal::NotInside.into());
}
