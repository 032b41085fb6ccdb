//! Builds the character list and the profile: stored data in the form that a client displays.

use game::content::{PortalTier, Stats};
use game::progression::attire::Attire;
use game::progression::campaign::benefits::Benefits;
use game::progression::campaign::cards as campaign_cards;
use game::progression::character::{self, LevelProgress};
use game::progression::item::Item;
use game::progression::moveset::favoured_names;
use game::progression::{codex, portal};
use protocol::{
    CharacterCard, CharacterId, CharacterList, ClassCard, Currency, DeletedCharacterCard, FillMode, Gauge, ItemId,
    Market, PortalCard, Profile, PublicKey, RunChoice, RunChoiceCard,
};

use super::{bounties, forge, perks, stash, trade};
use crate::store::accounts;
use crate::store::accounts::characters::{self, Character};
use crate::store::accounts::roster::{self, DeletedCharacter};
use crate::store::campaign::{progress, records};
use crate::store::cosmetics::{entitlements, wardrobe};
use crate::store::db::tx::Tx;
use crate::store::error::Result;
use crate::store::inventory::{items, ledger, pouch};
use crate::store::runs::activity::activity;
use crate::store::runs::queue_fees;

/// The maximum length of a profile's stash list, and of its buyback list. Further items appear as the listed ones are
/// removed.
const MAX_LISTED_ITEMS: usize = 170;

pub fn character_list(tx: &Tx, device: PublicKey) -> Result<CharacterList> {
    let classes = tx.content.classes_in_order().into_iter().map(|(id, class)| {
        let kit: Vec<Item> = class.kit.iter().map(|base| Item::starter(ItemId(0), base, tx.content)).collect();
        ClassCard {
            id: id.clone(),
            name: class.name.clone(),
            blurb: class.blurb.clone(),
            looks: class.looks.to_vec(),
            weapon: character::weapon_art(class, &kit, tx.content),
        }
    });
    let deleted = |DeletedCharacter { id, seconds_left }| {
        Ok(DeletedCharacterCard { character: character_card(tx, &characters::get(tx, id)?)?, seconds_left })
    };
    Ok(CharacterList {
        characters: characters::of_device(tx, device)?
            .iter()
            .map(|owned| character_card(tx, owned))
            .collect::<Result<_>>()?,
        can_create: roster::has_free_slot(tx, device)?,
        deleted: roster::recently_deleted(tx, device)?.into_iter().map(deleted).collect::<Result<_>>()?,
        logged_out_of: accounts::logged_out_character_name(tx, device)?,
        classes: classes.collect(),
        glossary: codex::glossary(tx.content),
    })
}

pub fn load(tx: &Tx, id: CharacterId) -> Result<Profile> {
    let content = tx.content;
    let stored = characters::get(tx, id)?;
    let worn = items::worn(tx, id)?;
    let balance = |currency| ledger::balance(tx, id, currency).map(i64::cast_unsigned);
    let level = LevelProgress::from_experience(stored.experience);
    let chosen = characters::chosen_perks(tx, id)?;
    let class = content.class(&stored.class);
    let stats = character::stats(class, stored.experience, &chosen, &worn, content);
    let campaign = progress::load(tx, id)?;
    let benefits = Benefits::of(&campaign, content);
    let stash = items::stashed(tx, id)?;
    let portal_card = |portal: &PortalTier| {
        let blocker = queue_fees::entry_blocker(tx, id, portal, &campaign, stash.len())?;
        let own_biome = portal.biome.as_deref();
        Ok(PortalCard {
            id: portal.id.clone(),
            place: own_biome.map(|biome| portal::place_for(portal, biome, tx.now, content).card(content)),
            name: portal.name.clone(),
            art: portal.art.clone(),
            blurb: portal.blurb.clone(),
            cost: benefits.portal_fee(portal),
            minutes: portal.minutes,
            blocker: blocker.map(|refusal| refusal.to_string()),
            choices: run_choices(tx, portal, &stored, stats),
        })
    };
    let is_open = |portal: &&PortalTier| campaign.is_past(portal.after.as_ref());
    let cards =
        |items: &[Item]| items.iter().take(MAX_LISTED_ITEMS).map(|it| benefits.item_card(it, content)).collect();
    let entitlements = entitlements::of_character(tx, id)?;
    let views = content.catalogue.cosmetics.iter().filter(|cosmetic| !cosmetic.kind.is_worn());
    let locked_styles_and_packs = views.filter(|view| entitlements.unlock(view, tx.now).is_none());
    Ok(Profile {
        character: character_card(tx, &stored)?,
        has_password: accounts::has_password(tx, accounts::of_character(tx, id)?)?,
        experience: Gauge::new(level.gained, level.needed),
        crux: balance(Currency::Crux)?,
        bank: balance(Currency::Bank)?,
        aether: balance(Currency::Aether)?,
        cores: balance(Currency::Core)?,
        potions: balance(Currency::Potion)? as u8,
        pouch: pouch::load(tx, id)?.cards(content),
        pouch_size: content.consumables.pouch_size,
        favoured: favoured_names(class, content),
        gear_sets: stash::gear_sets(tx, id)?,
        stats: stats.lines(),
        worn: cards(&worn),
        stash: cards(&stash),
        stash_size: benefits.stash_size(content) as u16,
        portals: content.portals.iter().filter(is_open).map(portal_card).collect::<Result<_>>()?,
        places: portal::places_for(&campaign, tx.now, content).into_iter().map(|place| place.card(content)).collect(),
        abilities: perks::ability_cards(tx, &stored),
        perks: perks::cards(tx, &stored, &chosen),
        market: Market {
            wares: trade::wares(tx, &benefits),
            stock: trade::stock_wares(tx, id, &campaign, &benefits),
            forge_choice: forge::choice_card(tx, id)?,
            recipes: forge::recipes(tx, &benefits),
            bounties: bounties::cards(tx, id)?,
            sold: trade::buyback_list(tx, id, MAX_LISTED_ITEMS)?,
            bank_fee_percent: benefits.bank_fee(content),
        },
        campaign: campaign_cards::campaign(&campaign, &records::daily_run(tx)?, content),
        credits: entitlements.credits,
        worn_cosmetics: wardrobe::worn(tx, id)?.into_iter().map(|cosmetic| cosmetic.id.clone()).collect(),
        locked_styles_and_packs: locked_styles_and_packs.map(|view| (view.kind, view.art.clone())).collect(),
    })
}

/// Returns a character's card, or `None` if the character is deleted or does not belong to this device.
pub fn owned_character(tx: &Tx, character: CharacterId, device: PublicKey) -> Result<Option<CharacterCard>> {
    let characters = characters::of_device(tx, device)?;
    characters.iter().find(|owned| owned.id == character).map(|owned| character_card(tx, owned)).transpose()
}

/// Returns every combination of ruleset and fill mode for a portal, whether or not this server offers it.
fn run_choices(tx: &Tx, portal: &PortalTier, character: &Character, stats: Stats) -> Vec<RunChoiceCard> {
    let class = tx.content.class(&character.class);
    let level = LevelProgress::from_experience(character.experience).level;
    let cards = |id: &String| {
        let ruleset = &tx.content.rulesets[id];
        let danger = portal::danger(portal, ruleset.rivals, class, level, stats, tx.content);
        [FillMode::Nobody, FillMode::Bots, FillMode::Anyone].map(|fill| RunChoiceCard {
            choice: RunChoice { portal: portal.id.clone(), ruleset: id.clone(), fill, place: None, vows: Vec::new() },
            name: ruleset.name.clone(),
            blurb: ruleset.blurb.clone(),
            has_rivals: ruleset.rivals,
            danger,
        })
    };
    portal.rulesets.iter().flat_map(cards).collect()
}

fn character_card(tx: &Tx, stored: &Character) -> Result<CharacterCard> {
    let class = tx.content.class(&stored.class);
    Ok(CharacterCard {
        id: stored.id,
        name: stored.name.clone(),
        class: class.name.clone(),
        art: character::art(class, stored.look, &Attire::of(wardrobe::worn(tx, stored.id)?)).into(),
        // Damaged gear is reported when the character is played. It must not stop the list of characters.
        weapon: character::weapon_art(class, &items::worn(tx, stored.id).unwrap_or_default(), tx.content),
        level: LevelProgress::from_experience(stored.experience).level,
        is_in_run: activity(tx, stored.id)?.is_in_run(),
    })
}
