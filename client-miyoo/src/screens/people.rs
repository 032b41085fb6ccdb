//! The party screen: members, invitations, and the other players in town.

use protocol::{CharacterCard, ClientMessage, NAME_LENGTH, PartyOrder};

use super::{Context, Name, Screen, Step};
use crate::button::Button;
use crate::scene::Rect;
use crate::ui::colour::{ASH, CREAM, GOLD, LIME, SILVER, SKY};
use crate::ui::{Keyboard, List, Painter, Pen, ROW, Typed, hints};

const ROWS: usize = 8;
const LOOK_EVERY_MS: u32 = 1500;

#[derive(Clone, PartialEq, Eq)]
enum Row {
    Host(CharacterCard),
    Member(CharacterCard),
    Sparring,
    Leave,
    Stranger(CharacterCard),
    ByName,
}

impl Row {
    fn person(&self) -> Option<&CharacterCard> {
        if let Self::Host(who) | Self::Member(who) | Self::Stranger(who) = self { Some(who) } else { None }
    }

    /// Returns the label and party order for A and for Y on this row.
    fn orders(&self, context: &Context) -> [Option<(&'static str, PartyOrder)>; 2] {
        let (company, me) = (&context.session.company, context.session.character());
        let leads = company.party.first().map(|leader| leader.id) == me;
        let name = || self.person().map(|who| who.name.clone()).unwrap_or_default();
        match self {
            Self::Host(_) => {
                [Some(("Join", PartyOrder::Accept(name()))), Some(("Decline", PartyOrder::Decline(name())))]
            }
            Self::Member(who) => [None, (leads && Some(who.id) != me).then(|| ("Remove", PartyOrder::Expel(name())))],
            Self::Sparring => [leads.then_some(("Change", PartyOrder::Spar(!company.sparring))), None],
            Self::Leave => [Some(("Leave", PartyOrder::Leave)), None],
            Self::Stranger(_) => [Some(("Invite", PartyOrder::Invite(name()))), None],
            Self::ByName => [None, None],
        }
    }

    fn explanation(&self) -> &'static str {
        match self {
            Self::Host(_) => "They have asked you into their party.",
            Self::Member(_) => "A party takes portals together, as one team. To give an item, choose it in your stash.",
            Self::Sparring => "When this is on, PvPvE deals your party into teams as if you were strangers.",
            Self::Leave => "You can be asked in again.",
            Self::Stranger(_) => "A party of up to four takes portals together, and can give each other items.",
            Self::ByName => "For someone who is playing, but is not listed here.",
        }
    }
}

#[derive(Default)]
pub(super) struct People {
    rows: Vec<Row>,
    list: List,
    next_look_ms: u32,
    keyboard: Option<Keyboard>,
}

impl People {
    /// Rebuilds the rows, keeping the cursor on the same entry as players come and go.
    fn refresh(&mut self, context: &Context) {
        let (session, company) = (&context.session, &context.session.company);
        let mut rows: Vec<Row> = context.invitations().cloned().map(Row::Host).collect();
        rows.extend(company.party.iter().cloned().map(Row::Member));
        rows.extend([Row::Sparring, Row::Leave].into_iter().filter(|_| !company.party.is_empty()));
        let is_listed = |who: &CharacterCard| rows.iter().filter_map(Row::person).any(|other| other.id == who.id);
        let strangers: Vec<Row> =
            session.townsfolk.iter().filter(|who| !is_listed(who)).cloned().map(Row::Stranger).collect();
        rows.extend(strangers.into_iter().chain([Row::ByName]));
        let chosen = self.rows.get(self.list.cursor).filter(|_| self.rows.len() > 1);
        self.list.cursor = rows.iter().position(|row| Some(row) == chosen).unwrap_or(0);
        self.rows = rows;
    }
}

impl Screen for People {
    fn name(&self) -> Name {
        Name::People
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.pad, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(Typed::Done(name)) = typed {
                context.session.send(&ClientMessage::Party(PartyOrder::Invite(name)));
            }
            return Step::Stay;
        }
        self.next_look_ms = self.next_look_ms.checked_sub(context.elapsed_ms).unwrap_or_else(|| {
            context.session.send(&ClientMessage::Look);
            LOOK_EVERY_MS
        });
        self.refresh(context);
        self.list.update(&context.pad, self.rows.len(), &mut context.sound);
        self.list.scroll(ROWS);
        let row = &self.rows[self.list.cursor];
        for (button, order) in [Button::A, Button::Y].into_iter().zip(row.orders(context)) {
            if let Some((_, order)) = order.filter(|_| context.pad.pressed(button)) {
                context.session.send(&ClientMessage::Party(order));
                context.sound.play("menu_tab");
            }
        }
        match row.person() {
            Some(who) if context.pad.pressed(Button::X) && Some(who.id) != context.session.character() => {
                context.toggle_mute(&who.name);
            }
            None if *row == Row::ByName && context.confirms() => {
                self.keyboard = Some(Keyboard::for_name("Invite", "Their character's name.", NAME_LENGTH));
            }
            _ => {}
        }
        Step::close_if(context.cancels() || context.pad.pressed(Button::L2))
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        let inside = ui.panel(Rect::centred(14, 600, 420));
        ui.text(inside.middle(), inside.y + 4, Pen::of(GOLD).centred(), "People in the Hollow");
        let (area, company) = (inside.below(34), &context.session.company);
        for (index, row) in self.list.in_view(&self.rows, ROWS) {
            let rest = self.list.line(ui, area, index, "");
            let (icon, label, note, colour) = match row {
                Row::Host(who) => ("icon.party", who.name.as_str(), "Invites you", GOLD),
                Row::Member(who) if company.away.contains(&who.id) => ("icon.link", &*who.name, "Away", ASH),
                Row::Member(who) if Some(who) == company.party.first() => ("icon.crown", &*who.name, "Leader", LIME),
                Row::Member(who) => {
                    ("icon.party", &*who.name, if who.in_run { "In a run" } else { "In your party" }, LIME)
                }
                Row::Sparring => {
                    ("icon.swords", "Fight each other", if company.sparring { "On" } else { "Off" }, CREAM)
                }
                Row::Leave => ("icon.exit", "Leave the party", "", ASH),
                Row::Stranger(who) => ("icon.person", &*who.name, "", ASH),
                Row::ByName => ("icon.chat", "Invite by name", "", ASH),
            };
            let is_muted = row.person().is_some_and(|who| context.saves.settings.is_muted(&who.name));
            ui.labelled(rest.x, rest.y, if is_muted { "icon.mute" } else { icon }, Pen::PLAIN, label);
            ui.text(rest.right(), rest.y, Pen::of(colour).right(), note);
            if let Some(who) = row.person() {
                ui.text(rest.x + 200, rest.y, Pen::of(SKY), format_args!("Lv {} {}", who.level, who.class));
            }
        }
        self.list.draw_scroll_bar(ui, area, self.rows.len(), ROWS, ROW);
        let Some(row) = self.rows.get(self.list.cursor) else { return };
        let words = if self.rows.len() == 1 { "Nobody else is in town just now." } else { row.explanation() };
        ui.paragraph(area.below(ROWS as i32 * ROW + 14), Pen::of(SILVER).centred(), words);
        let [first, second] = row.orders(context).map(|order| order.map_or("", |(verb, _)| verb));
        let first = if *row == Row::ByName { "Type a name" } else { first };
        let other = row.person().filter(|who| Some(who.id) != context.session.character());
        let mute = other.map_or("", |who| if context.saves.settings.is_muted(&who.name) { "Unmute" } else { "Mute" });
        hints::bar(ui, &[(Button::A, first), (Button::Y, second), (Button::X, mute), (Button::B, "Back")]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
