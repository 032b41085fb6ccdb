//! Handles players' arena lobby orders, and builds the lobby views that they are sent.

use game::arena::Plan;
use protocol::{ArenaOrder, CharacterId, TentCard, TentListing};

use super::Commons;
use super::tents::{Tent, Whereabouts};
use crate::settings::Bots;

const MOST_LISTED: usize = 30;

/// Handles a lobby order. The session handles `Browse` and `Start` itself.
pub(crate) fn arrange(commons: &mut Commons, me: CharacterId, order: &ArenaOrder) -> Result<(), String> {
    match order {
        ArenaOrder::Host => commons.tents.pitch(me, &commons.content),
        ArenaOrder::Join(name) => {
            commons.spend_breath(me)?;
            commons.tents.join(me, commons.named(name)?)?;
            let members = commons.tents.of(me).map(|tent| tent.members.clone()).unwrap_or_default();
            commons.tell(members, &format!("{} has joined the lobby.", commons.name(me)), "queue");
        }
        ArenaOrder::Leave => commons.tents.leave(me),
        &ArenaOrder::Turn(dial, forwards) => {
            let people = hosted_by(commons, me)?.players(|it| whereabouts(commons, it)).len() as u8;
            commons
                .tents
                .of_mut(me)
                .into_iter()
                .for_each(|tent| tent.plan.turn(dial.into(), forwards, people, &commons.content));
        }
        ArenaOrder::Expel(name) => {
            let member = commons.named(name)?;
            if hosted_by(commons, me)?.members.contains(&member) {
                commons.tents.leave(member);
                commons.tell([member], "The host has put you out of the lobby.", "notice");
            }
        }
        ArenaOrder::Browse | ArenaOrder::Start => {}
    }
    commons.publish_to(commons.tents.of(me).map_or(vec![me], |tent| tent.members.clone()));
    Ok(())
}

/// Returns the settings and the players, host first, with which `host`'s lobby would start now.
pub(crate) fn line_up(commons: &Commons, host: CharacterId) -> Result<(Plan, Vec<CharacterId>), &'static str> {
    let tent = hosted_by(commons, host)?;
    Ok((tent.plan(has_bots(commons)), tent.players(|it| whereabouts(commons, it))))
}

/// Lists the lobbies for the browser, with those that are not in a match first.
pub(crate) fn listings(commons: &Commons) -> Vec<TentListing> {
    let listing = |tent: &Tent| {
        let host = tent.host(|it| whereabouts(commons, it));
        let (game, people) = (tent.plan.poster(&commons.content)[0].into(), tent.members.len() as u8);
        let is_playing = whereabouts(commons, host) != Whereabouts::Here;
        TentListing { host: commons.name(host).into(), game, people, is_playing }
    };
    let mut listings: Vec<_> = commons.tents.all().iter().map(listing).collect();
    listings.sort_by_key(|listing| listing.is_playing);
    listings.truncate(MOST_LISTED);
    listings
}

pub(super) fn card(commons: &Commons, me: CharacterId) -> Option<TentCard> {
    let tent = commons.tents.of(me)?;
    let (host, mut members) = (tent.host(|it| whereabouts(commons, it)), tent.members.clone());
    members.sort_by_key(|&member| member != host);
    let member = |id| Some((commons.folk.get(&id)?.card.clone(), whereabouts(commons, id) == Whereabouts::Here));
    Some(tent.card(members.into_iter().filter_map(member).collect(), has_bots(commons), &commons.content))
}

fn hosted_by(commons: &Commons, host: CharacterId) -> Result<&Tent, &'static str> {
    let tent = commons.tents.of(host).filter(|tent| tent.host(|it| whereabouts(commons, it)) == host);
    tent.ok_or("Only a lobby's host can do that.")
}

fn whereabouts(commons: &Commons, member: CharacterId) -> Whereabouts {
    match commons.folk.get(&member) {
        Some(person) if person.mailbox.is_ok() && person.is_in_town => Whereabouts::Here,
        Some(person) if person.mailbox.is_ok() => Whereabouts::Busy,
        _ => Whereabouts::Disconnected,
    }
}

fn has_bots(commons: &Commons) -> bool {
    commons.settings.bots != Bots::None
}
