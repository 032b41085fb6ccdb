//! Handles players' arena lobby orders, and builds the lobby views that they are sent.

use game::modes::arena::lobby::LobbySettings;
use protocol::{ArenaLobby, ArenaLobbyListing, ArenaOrder, CharacterId, NoticeKind};

use super::lobby::{Lobby, MemberStatus};
use crate::settings::BotPolicy;
use crate::social::Social;

const MAX_LISTED: usize = 30;

/// Handles a lobby order. The session handles `Browse` and `Start` itself.
pub(crate) fn handle_lobby_order(social: &mut Social, me: CharacterId, order: &ArenaOrder) -> Result<(), String> {
    match order {
        ArenaOrder::Host => social.lobbies.create(me, &social.content),
        ArenaOrder::Join(name) => {
            social.check_chat_rate(me)?;
            social.lobbies.join(me, social.find_by_name(name)?)?;
            let members = social.lobbies.lobby_of(me).map(|lobby| lobby.members.clone()).unwrap_or_default();
            social.send_notice(members, &format!("{} has joined the lobby.", social.name(me)), NoticeKind::Joined);
        }
        ArenaOrder::Leave => social.lobbies.leave(me),
        &ArenaOrder::CycleSetting(setting, forwards) => {
            let player_count = hosted_by(social, me)?.players(|it| member_status(social, it)).len() as u8;
            social
                .lobbies
                .lobby_of_mut(me)
                .into_iter()
                .for_each(|lobby| lobby.settings.cycle_row(setting.into(), forwards, player_count, &social.content));
        }
        ArenaOrder::Kick(name) => {
            let member = social.find_by_name(name)?;
            if hosted_by(social, me)?.members.contains(&member) {
                social.lobbies.leave(member);
                social.send_notice([member], "The host has put you out of the lobby.", NoticeKind::Info);
            }
        }
        ArenaOrder::Browse | ArenaOrder::Start => {}
    }
    social.publish_to(social.lobbies.lobby_of(me).map_or(vec![me], |lobby| lobby.members.clone()));
    Ok(())
}

/// Returns the settings and the players, host first, with which `host`'s lobby would start now.
pub(crate) fn match_setup(
    social: &Social,
    host: CharacterId,
) -> Result<(LobbySettings, Vec<CharacterId>), &'static str> {
    let lobby = hosted_by(social, host)?;
    Ok((lobby.effective_settings(has_bots(social)), lobby.players(|it| member_status(social, it))))
}

/// Lists the lobbies for the browser, with those that are not in a match first.
pub(crate) fn listings(social: &Social) -> Vec<ArenaLobbyListing> {
    let listing = |lobby: &Lobby| {
        let host = lobby.host(|it| member_status(social, it));
        let (game, player_count) = (lobby.settings.description(&social.content)[0].into(), lobby.members.len() as u8);
        let is_playing = member_status(social, host) != MemberStatus::InTown;
        ArenaLobbyListing { host: social.name(host).into(), game, player_count, is_playing }
    };
    let mut listings: Vec<_> = social.lobbies.all().iter().map(listing).collect();
    listings.sort_by_key(|listing| listing.is_playing);
    listings.truncate(MAX_LISTED);
    listings
}

pub(crate) fn lobby_card(social: &Social, me: CharacterId) -> Option<ArenaLobby> {
    let lobby = social.lobbies.lobby_of(me)?;
    let (host, mut members) = (lobby.host(|it| member_status(social, it)), lobby.members.clone());
    members.sort_by_key(|&member| member != host);
    let member = |id| Some((social.players.get(&id)?.card.clone(), member_status(social, id) == MemberStatus::InTown));
    Some(lobby.card(members.into_iter().filter_map(member).collect(), has_bots(social), &social.content))
}

fn hosted_by(social: &Social, host: CharacterId) -> Result<&Lobby, &'static str> {
    let lobby = social.lobbies.lobby_of(host).filter(|lobby| lobby.host(|it| member_status(social, it)) == host);
    lobby.ok_or("Only a lobby's host can do that.")
}

fn member_status(social: &Social, member: CharacterId) -> MemberStatus {
    match social.players.get(&member) {
        Some(player) if player.mailbox.is_ok() && player.is_in_town => MemberStatus::InTown,
        Some(player) if player.mailbox.is_ok() => MemberStatus::Busy,
        _ => MemberStatus::Disconnected,
    }
}

fn has_bots(social: &Social) -> bool {
    social.settings.bots != BotPolicy::None
}
