//! Tests that cosmetics change nothing in a world but how it looks.

use std::sync::Arc;

use blackthorn_game::content::{Content, Difficulty};
use blackthorn_game::mode::setup::MatchSetup;
use blackthorn_game::mode::{Effects, Input};
use blackthorn_game::progression::attire::Attire;
use blackthorn_game::sim::headless;
use protocol::CosmeticKind;

const TICKS: usize = 240;

/// Returns the digest after each tick of a fight between teams, in which every hero wears `attire`.
fn digests(attire: &Attire, content: &Arc<Content>) -> Vec<u64> {
    let mut setup = headless::run_setup(1.into(), "unstable", "pvpve", &[2, 2], false, content);
    for hero in &mut setup.roster {
        hero.attire = attire.clone();
    }
    let setup = MatchSetup::Dungeon(setup);
    let mut mode = setup.start(content.clone()).unwrap();
    let mut bots: Vec<_> = setup.human_seats().into_iter().map(|seat| setup.bot(seat, Difficulty::Hard)).collect();
    let mut inputs: Vec<_> = setup.human_seats().into_iter().map(|seat| (seat, Input::Connected)).collect();
    let step = |_| {
        bots.iter_mut().for_each(|bot| bot.push_inputs(mode.as_ref(), &mut inputs));
        mode.step(&std::mem::take(&mut inputs), &mut Effects::new());
        mode.digest()
    };
    (0..TICKS).map(step).collect()
}

#[test]
fn no_cosmetic_changes_a_worlds_digest() {
    let content = Arc::new(Content::embedded().unwrap());
    let plain = digests(&Attire::default(), &content);
    let is_worn = |kind| !matches!(kind, CosmeticKind::Style | CosmeticKind::Pack);
    let worn: Vec<_> = content.catalogue.cosmetics.iter().filter(|cosmetic| is_worn(cosmetic.kind)).collect();
    assert!(worn.len() >= 40);
    for cosmetic in worn {
        let attire = Attire::of([cosmetic]);
        assert!(!attire.is_plain() && digests(&attire, &content) == plain, "{}", cosmetic.id);
    }
}
