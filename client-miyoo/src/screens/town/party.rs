//! The party screen: members, invitations, and the other players in town.

use protocol::{CharacterCard, ClientMessage, MAX_NAME_CHARS, PartyOrder};

use crate::audio::Sound;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Context, Screen, ScreenFlags, ScreenId, Transition};
use crate::timer::RepeatTimer;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, SKY};
use crate::ui::{Keyboard, KeyboardResult, List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 8;
const POLL_INTERVAL_MS: u32 = 1500;

#[derive(Clone, PartialEq, Eq)]
enum Row {
    Invitation(CharacterCard),
    Member(CharacterCard),
    /// The "Fight each other" setting, which lets a PvPvE run put the party's members on different teams.
    Sparring,
    Leave,
    OtherPlayer(CharacterCard),
    InviteByName,
}

impl Row {
    fn character(&self) -> Option<&CharacterCard> {
        if let Self::Invitation(who) | Self::Member(who) | Self::OtherPlayer(who) = self { Some(who) } else { None }
    }

    /// Returns whether two rows are the same entry, though the character's level or location may have changed.
    fn is_same_entry(&self, other: &Self) -> bool {
        let key = |row: &Self| (std::mem::discriminant(row), row.character().map(|who| who.id));
        key(self) == key(other)
    }

    /// Returns the hint label and party order for the A button and the Y button on this row, in that order.
    fn orders(&self, context: &Context) -> [Option<(&'static str, PartyOrder)>; 2] {
        let social = &context.session.social;
        let me = context.session.character();
        let is_leader = social.party.first().map(|leader| leader.id) == me;
        let name = || self.character().map(|who| who.name.clone()).unwrap_or_default();
        match self {
            Self::Invitation(_) => {
                [Some(("Join", PartyOrder::Accept(name()))), Some(("Decline", PartyOrder::Decline(name())))]
            }
            Self::Member(who) => {
                [None, (is_leader && Some(who.id) != me).then(|| ("Remove", PartyOrder::Kick(name())))]
            }
            Self::Sparring => [is_leader.then_some(("Change", PartyOrder::Spar(!social.is_sparring))), None],
            Self::Leave => [Some(("Leave", PartyOrder::Leave)), None],
            Self::OtherPlayer(_) => [Some(("Invite", PartyOrder::Invite(name()))), None],
            Self::InviteByName => [None, None],
        }
    }

    fn explanation(&self) -> &'static str {
        match self {
            Self::Invitation(_) => "They have asked you into their party.",
            Self::Member(_) => "A party takes portals together, as one team. To give an item, choose it in your stash.",
            Self::Sparring => "When this is on, PvPvE deals your party into teams as if you were strangers.",
            Self::Leave => "You can be asked in again.",
            Self::OtherPlayer(_) => "A party of up to four takes portals together, and can give each other items.",
            Self::InviteByName => "For someone who is playing, but is not listed here.",
        }
    }
}

#[derive(Default)]
pub(crate) struct PartyScreen {
    rows: Vec<Row>,
    list: List,
    poll_timer: RepeatTimer<POLL_INTERVAL_MS>,
    keyboard: Option<Keyboard>,
}

impl PartyScreen {
    /// Rebuilds the rows, keeping the cursor on the same entry as players come and go.
    fn refresh(&mut self, context: &Context) {
        let session = &context.session;
        let social = &context.session.social;
        let mut rows: Vec<Row> = context.invitations().cloned().map(Row::Invitation).collect();
        rows.extend(social.party.iter().cloned().map(Row::Member));
        rows.extend([Row::Sparring, Row::Leave].into_iter().filter(|_| !social.party.is_empty()));
        let is_listed = |who: &CharacterCard| rows.iter().filter_map(Row::character).any(|other| other.id == who.id);
        let others: Vec<Row> =
            session.listings.town_players.iter().filter(|who| !is_listed(who)).cloned().map(Row::OtherPlayer).collect();
        rows.extend(others.into_iter().chain([Row::InviteByName]));
        let chosen = self.rows.get(self.list.cursor).filter(|_| self.rows.len() > 1);
        self.list.cursor = chosen.and_then(|chosen| rows.iter().position(|row| row.is_same_entry(chosen))).unwrap_or(0);
        self.rows = rows;
    }
}

impl Screen for PartyScreen {
    fn id(&self) -> ScreenId {
        ScreenId::People
    }

    fn flags(&self) -> ScreenFlags {
        ScreenFlags::SHOWS_INVITATIONS
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.input, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(KeyboardResult::Done(name)) = typed {
                context.session.send(&ClientMessage::Party(PartyOrder::Invite(name)));
            }
            return Transition::Stay;
        }
        if self.poll_timer.advance(context.elapsed_ms) {
            context.session.send(&ClientMessage::GetPlayerList);
        }
        self.refresh(context);
        self.list.update(&context.input, self.rows.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        let row = &self.rows[self.list.cursor];
        for (button, order) in [Button::A, Button::Y].into_iter().zip(row.orders(context)) {
            if let Some((_, order)) = order.filter(|_| context.input.pressed(button)) {
                context.session.send(&ClientMessage::Party(order));
                context.sound.play(Sound::MenuTab);
            }
        }
        match row.character() {
            Some(who) if context.input.pressed(Button::X) && Some(who.id) != context.session.character() => {
                context.toggle_mute(&who.name);
            }
            None if *row == Row::InviteByName && context.confirms() => {
                self.keyboard = Some(Keyboard::for_name("Invite", "Their character's name.", MAX_NAME_CHARS));
            }
            _ => {}
        }
        Transition::close_if(context.cancels() || context.input.pressed(Button::L2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        let inside = ui.panel(Rect::centred(14, 600, 420));
        ui.text(inside.centre_x(), inside.y + 4, TextStyle::new(GOLD).centred(), "People in the Hollow");
        let area = inside.inset_top(34);
        let social = &context.session.social;
        for (index, row) in self.list.visible(&self.rows, VISIBLE_ROWS) {
            let rest = self.list.draw_text_row(ui, area, index, "");
            let (icon, label, note, colour) = match row {
                Row::Invitation(who) => ("icon.party", who.name.as_str(), "Invites you", GOLD),
                Row::Member(who) if social.disconnected.contains(&who.id) => ("icon.link", &*who.name, "Away", ASH),
                Row::Member(who) if Some(who) == social.party.first() => ("icon.crown", &*who.name, "Leader", LIME),
                Row::Member(who) => {
                    ("icon.party", &*who.name, if who.is_in_run { "In a run" } else { "In your party" }, LIME)
                }
                Row::Sparring => {
                    ("icon.swords", "Fight each other", if social.is_sparring { "On" } else { "Off" }, CREAM)
                }
                Row::Leave => ("icon.exit", "Leave the party", "", ASH),
                Row::OtherPlayer(who) => ("icon.person", &*who.name, "", ASH),
                Row::InviteByName => ("icon.chat", "Invite by name", "", ASH),
            };
            let is_muted = row.character().is_some_and(|who| context.saves.settings.is_muted(&who.name));
            ui.icon_text(rest.x, rest.y, if is_muted { "icon.mute" } else { icon }, TextStyle::PLAIN, label);
            ui.text(rest.right(), rest.y, TextStyle::new(colour).right(), note);
            if let Some(who) = row.character() {
                ui.text(rest.x + 200, rest.y, TextStyle::new(SKY), format_args!("Lv {} {}", who.level, who.class));
            }
        }
        self.list.draw_scroll_bar(ui, area, self.rows.len(), VISIBLE_ROWS, ROW_HEIGHT);
        let Some(row) = self.rows.get(self.list.cursor) else { return };
        let text = if self.rows.len() == 1 { "Nobody else is in town just now." } else { row.explanation() };
        ui.paragraph(area.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 14), TextStyle::new(SILVER).centred(), text);
        let [first, second] = row.orders(context).map(|order| order.map_or("", |(verb, _)| verb));
        let first = if *row == Row::InviteByName { "Type a name" } else { first };
        let other = row.character().filter(|who| Some(who.id) != context.session.character());
        let mute = other.map_or("", |who| if context.saves.settings.is_muted(&who.name) { "Unmute" } else { "Mute" });
        button_hints::draw_bar(ui, &[(Button::A, first), (Button::Y, second), (Button::X, mute), (Button::B, "Back")]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}

#[cfg(test)]
mod tests {
    use protocol::CharacterId;

    use super::*;

    #[test]
    fn a_row_stays_the_same_entry_when_its_character_gains_a_level() {
        let card = |id, level| CharacterCard {
            weapon: String::new(),
            id: CharacterId(id),
            name: "Wren".into(),
            class: "Mage".into(),
            art: "mage".into(),
            level,
            is_in_run: false,
        };
        let row = Row::Member(card(1, 1));
        assert!(row.is_same_entry(&Row::Member(card(1, 2))));
        assert!(!row.is_same_entry(&Row::Member(card(2, 1))));
        assert!(!row.is_same_entry(&Row::Invitation(card(1, 1))));
    }
}
