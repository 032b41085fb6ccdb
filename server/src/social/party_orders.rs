//! Handles a player's party orders, and notifies the players whom they affect.

use protocol::{CharacterId, NoticeKind, PartyOrder};

use super::Social;
use crate::limits::chat::ChatLimiter;
use crate::refusal::Refusal;

pub(crate) fn handle(
    social: &mut Social,
    limiter: &ChatLimiter,
    me: CharacterId,
    order: &PartyOrder,
) -> Result<(), Refusal> {
    let Social { presence, parties, queues, now, .. } = &mut *social;
    let members = parties.party_of(me).members;
    let mut affected = members.clone();
    let require_leader = || if presence.leader_of(&members) == me { Ok(()) } else { Err(Refusal::NotPartyLeader) };
    match order {
        PartyOrder::Invite(name) => {
            let guest = presence.find_by_name(name)?;
            limiter.acquire_token(me)?;
            parties.invite(me, guest, *now)?;
            affected.push(guest);
            let text = format!("{} has been invited.", presence.name(guest));
            presence.send_notice([me], &text, NoticeKind::Confirmation);
        }
        PartyOrder::Accept(name) => {
            parties.accept(me, presence.find_by_name(name)?)?;
            let text = format!("{} has joined the party.", presence.name(me));
            presence.send_notice(parties.party_of(me).members, &text, NoticeKind::Joined);
        }
        PartyOrder::Decline(name) => {
            let host = presence.find_by_name(name)?;
            if parties.remove_invitation(me, host) {
                let text = format!("{} will not join the party.", presence.name(me));
                presence.send_notice([host], &text, NoticeKind::Info);
            }
        }
        PartyOrder::DeclineQueue => {
            limiter.acquire_token(me)?;
            let waiting = members.into_iter().filter(|&member| member != me && queues.contains(member));
            presence.send_notice(waiting, &format!("{} is not coming yet.", presence.name(me)), NoticeKind::Info);
        }
        PartyOrder::Leave => social.leave_party(me),
        PartyOrder::Kick(name) => {
            require_leader()?;
            let member = presence.find_by_name(name)?;
            parties.kick(me, member)?;
            presence.send_notice([member], "You are no longer in the party.", NoticeKind::Info);
        }
        &PartyOrder::Spar(sparring) => {
            require_leader()?;
            parties.set_sparring(me, sparring);
            let text = if sparring {
                "In PvPvE, your party may now be each other's rivals."
            } else {
                "Your party is one team again."
            };
            presence.send_notice(members, text, NoticeKind::Info);
        }
    }
    affected.extend(social.parties.party_of(me).members);
    social.publish_to(affected);
    Ok(())
}
