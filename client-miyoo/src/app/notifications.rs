//! Shows new chat, invitations and notices as toasts, and plays their sounds.

use protocol::{Channel, ChatLine, NoticeKind};

use crate::audio::Sound;
use crate::net::session::Notification;
use crate::screens::{Context, ScreenFlags};
use crate::ui::colour;

/// Shows the session's new notifications over a screen with these flags. Muted players are ignored.
pub(super) fn show(context: &mut Context, screen: ScreenFlags) {
    let Context { session, saves, toasts, sound, .. } = context;
    let is_in_gameplay = session.is_in_gameplay();
    for notification in session.inbox.notifications.drain(..) {
        match notification {
            Notification::Chat(ChatLine { speaker: sender, .. })
            | Notification::PartyInvitation { host: sender }
            | Notification::ModeInvitation { host: sender, .. }
                if saves.settings.is_muted(&sender) => {}
            // Strangers do not interrupt a fight.
            Notification::Chat(ChatLine { channel: Channel::World, .. }) if is_in_gameplay => {}
            Notification::Chat(ChatLine { channel, speaker, text }) => {
                if !screen.contains(ScreenFlags::SHOWS_CHAT) {
                    toasts.show(&format!("{speaker}: {text}"), Some(colour::of_channel(channel)));
                }
                sound.play(Sound::Chat);
            }
            Notification::PartyInvitation { host } => {
                if !screen.contains(ScreenFlags::SHOWS_INVITATIONS) {
                    let text = format!("{host} asks you into a party. Answer under People, in town.");
                    toasts.show(&text, Some(colour::GOLD));
                }
                sound.play(Sound::Invite);
            }
            Notification::ModeInvitation { host, text } => {
                toasts.show(&format!("{host} {text}"), Some(colour::GOLD));
                sound.play(Sound::Invite);
            }
            Notification::Notice { text, kind } => {
                toasts.show(&text, (kind == NoticeKind::Refusal).then_some(colour::CORAL));
                sound.play(kind.sound());
            }
        }
    }
}
