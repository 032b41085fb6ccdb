//! The Tower's squad screen: listing, inviting and kicking members, and quitting the run.

use protocol::{ClientMessage, NAME_LENGTH, Request, TEAM_SIZE, TowerOrder};

use super::gate::ask_to_quit;
use super::landing::{Here, standing};
use super::order;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::{Context, Name, Screen, Step};
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER, SKY};
use crate::ui::{Dialog, Keyboard, List, Painter, Pen, ROW, Typed, hints};

const ROWS: usize = 8;
const LOOK_EVERY_MS: u32 = 1500;

#[derive(Clone, PartialEq, Eq)]
enum Row {
    Member(String),
    Stranger(String),
    ByName,
    Quit,
}

#[derive(Default)]
pub(super) struct Squad {
    rows: Vec<Row>,
    list: List,
    next_look_ms: u32,
    keyboard: Option<Keyboard>,
    asking: Option<(Request, Dialog)>,
    /// The player whom the pending request invites.
    invited: Option<String>,
}

impl Squad {
    /// Rebuilds the rows, keeping the cursor on the same entry as players come and go.
    fn refresh(&mut self, here: &Here, context: &Context) {
        let climb = &here.landing.climb;
        let mut rows: Vec<Row> = climb.members.iter().map(|member| Row::Member(member.name.clone())).collect();
        if here.leads && climb.floor == 1 && climb.members.len() < TEAM_SIZE {
            let strangers =
                context.session.townsfolk.iter().filter(|who| climb.members.iter().all(|it| it.name != who.name));
            rows.extend(strangers.map(|who| Row::Stranger(who.name.clone())).chain([Row::ByName]));
        }
        rows.push(Row::Quit);
        self.list.cursor = rows.iter().position(|row| Some(row) == self.rows.get(self.list.cursor)).unwrap_or(0);
        self.rows = rows;
    }

    fn invite(&mut self, name: String, context: &mut Context) {
        self.invited = Some(name.clone());
        order(context, TowerOrder::Invite(name));
    }
}

impl Screen for Squad {
    fn name(&self) -> Name {
        Name::Squad
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted()
            && let Some(name) = self.invited.take()
        {
            context.toasts.say(&format!("{name} can join you at the Tower's gate."), None);
        }
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.pad, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(Typed::Done(name)) = typed {
                self.invite(name, context);
            }
            return Step::Stay;
        }
        if context.put(&mut self.asking) {
            self.invited = None;
            return Step::Stay;
        }
        self.next_look_ms = self.next_look_ms.checked_sub(context.elapsed_ms).unwrap_or_else(|| {
            context.session.send(&ClientMessage::Look);
            LOOK_EVERY_MS
        });
        let confirms = context.confirms();
        let Some(here) = Here::of(&context.session) else { return Step::Close };
        self.refresh(&here, context);
        match self.rows[self.list.cursor].clone() {
            Row::Member(name) if context.pad.pressed(Button::Y) && here.leads && name != here.me.name => {
                let dialog =
                    Dialog::new("Put them out?", format!("{name} keeps all that they have won."), "No", "Put out");
                self.asking = Some((Request::Tower(TowerOrder::Kick(name)), dialog));
            }
            Row::Stranger(name) if confirms => self.invite(name, context),
            Row::ByName if confirms => {
                self.keyboard = Some(Keyboard::for_name("Invite", "Their character's name.", NAME_LENGTH))
            }
            Row::Quit if confirms => self.asking = Some(ask_to_quit(&here.landing.climb)),
            _ => {}
        }
        self.list.update(&context.pad, self.rows.len(), &mut context.sound);
        self.list.scroll(ROWS);
        Step::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        let Some(here) = Here::of(&context.session) else { return };
        let (climb, inside) = (&here.landing.climb, ui.panel(Rect::centred(14, 600, 420)));
        ui.text(inside.x + 4, inside.y + 4, Pen::of(GOLD), format_args!("Squad {}", climb.code));
        ui.labelled(
            inside.right() - 4,
            inside.y + 4,
            "icon.token",
            Pen::of(SKY).right(),
            format_args!("{} this run", climb.tokens),
        );
        let area = inside.below(34);
        for (index, row) in self.list.in_view(&self.rows, ROWS) {
            let rest = self.list.line(ui, area, index, "");
            let member =
                (0..).zip(&climb.members).find(|(_, member)| matches!(row, Row::Member(name) if *name == member.name));
            let ((icon, note, colour), label) = match (row, member) {
                (_, Some((place, member))) => (standing(member, place == climb.leader), member.name.as_str()),
                (Row::Member(name) | Row::Stranger(name), _) => (("icon.person", "In town", ASH), name.as_str()),
                (Row::ByName, _) => (("icon.chat", "", ASH), "Invite by name"),
                (Row::Quit, _) => (("icon.exit", "", CORAL), "Quit this run"),
            };
            ui.labelled(rest.x, rest.y, icon, Pen::PLAIN, label);
            ui.text(rest.right(), rest.y, Pen::of(colour).right(), note);
            for (x, (art, _)) in (rest.x + 220..).step_by(36).zip(member.iter().flat_map(|(_, member)| &member.animals))
            {
                ui.icon_of(x, rest.y - 8, art);
            }
        }
        self.list.draw_scroll_bar(ui, area, self.rows.len(), ROWS, ROW);
        let words =
            "The leader starts each floor once the others are ready. Friends can join until floor 1 is behind you.";
        ui.paragraph(area.below(ROWS as i32 * ROW + 14), Pen::of(SILVER).centred(), words);
        let (first, second) = match self.rows.get(self.list.cursor) {
            Some(Row::Member(name)) => ("", if here.leads && *name != here.me.name { "Put out" } else { "" }),
            Some(Row::Quit) => ("Quit", ""),
            _ => ("Invite", ""),
        };
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, first), (Button::Y, second)]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
