//! Chat: validates a line, and routes it to its channel's recipients.

use protocol::{Channel, CharacterId, ChatLine, MAX_CHAT_CHARS, ServerMessage};

use super::Social;
use crate::limits::chat::ChatLimiter;
use crate::refusal::Refusal;
use crate::services::world_chat::WorldChat;

/// The speaker name on admin announcements. No character can have this name.
const SERVER_SPEAKER: &str = "[Server]";

/// Validates and trims a chat line. The text is never interpreted, so only what cannot be displayed is refused.
pub(crate) fn validate(text: &str) -> Result<&str, Refusal> {
    let text = text.trim();
    if !(1..=MAX_CHAT_CHARS).contains(&text.chars().count()) {
        Err(Refusal::ChatLength)
    } else if text.chars().any(char::is_control) {
        Err(Refusal::ChatControlCharacters)
    } else {
        Ok(text)
    }
}

/// Moderates a player's line, and delivers it. Only a line on the World channel also leaves the server.
pub(crate) fn send(
    social: &Social,
    limiter: &ChatLimiter,
    world: Option<&WorldChat>,
    speaker: CharacterId,
    channel: Channel,
    text: &str,
) -> Result<(), Refusal> {
    let text = validate(text)?.into();
    if !social.presence.contains(speaker) {
        return Ok(());
    }
    let world = if channel == Channel::World { Some(world.ok_or(Refusal::NoWorldChannel)?) } else { None };
    limiter.check_unmuted(speaker)?;
    limiter.acquire_token(speaker)?;
    let line = ChatLine { channel, speaker: social.presence.name(speaker).into(), text };
    social.presence.send(recipients(social, speaker, channel), &ServerMessage::Chat(line.clone()));
    world.map_or(Ok(()), |world| world.publish(speaker, line))
}

/// Sends a line to every player on the server. Returns the number of recipients.
pub(crate) fn broadcast(social: &Social, line: ChatLine) -> usize {
    social.presence.send(social.presence.characters(), &ServerMessage::Chat(line));
    social.presence.connected_count()
}

/// Sends an admin announcement to everyone. Returns the number of recipients.
pub(crate) fn announce(social: &Social, text: &str) -> Result<usize, Refusal> {
    let line = ChatLine { channel: Channel::Everyone, speaker: SERVER_SPEAKER.into(), text: validate(text)?.into() };
    Ok(broadcast(social, line))
}

/// Returns who receives a line. Team chat goes to the speaker's team in a run, or else to their Tower squad or arena
/// lobby, or else to their party.
fn recipients(social: &Social, speaker: CharacterId, channel: Channel) -> Vec<CharacterId> {
    match (channel, social.presence.team(speaker)) {
        (Channel::Everyone | Channel::World, _) => social.presence.characters(),
        (Channel::Team, Some(team)) => social.presence.members_of(team),
        _ => {
            let mode_group = social.mode_hooks.iter().find_map(|mode| mode.chat_recipients(speaker, channel));
            mode_group.unwrap_or_else(|| social.parties.party_of(speaker).members)
        }
    }
}
