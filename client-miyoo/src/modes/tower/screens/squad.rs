//! The Tower's squad screen: listing, inviting and kicking members, and quitting the climb.

use protocol::{ClientMessage, MAX_NAME_CHARS, Request, SquadAnimalCard, TEAM_SIZE, TowerOrder};

use super::common::{LandingState, MemberStatus, send_order};
use super::entrance::quit_confirmation;
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context, Screen, ScreenId, Transition};
use crate::timer::RepeatTimer;
use crate::ui::colour::{ASH, CORAL, GOLD, SILVER, SKY};
use crate::ui::{Dialog, Keyboard, KeyboardResult, List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const VISIBLE_ROWS: usize = 8;
const POLL_INTERVAL_MS: u32 = 1500;

#[derive(Clone, PartialEq, Eq)]
enum Row {
    Member(String),
    OtherPlayer(String),
    InviteByName,
    Quit,
}

#[derive(Default)]
pub(super) struct Squad {
    rows: Vec<Row>,
    list: List,
    poll_timer: RepeatTimer<POLL_INTERVAL_MS>,
    keyboard: Option<Keyboard>,
    confirmation: Option<Confirmation>,
    /// The name of the player being invited, kept for the toast that is shown when the server accepts the request.
    invited_name: Option<String>,
}

impl Squad {
    /// Rebuilds the rows, keeping the cursor on the same entry as players come and go.
    fn refresh(&mut self, state: &LandingState, context: &Context) {
        let climb = &state.landing.climb;
        let mut rows: Vec<Row> = climb.members.iter().map(|member| Row::Member(member.name.clone())).collect();
        if state.is_leader && climb.floor == 1 && climb.members.len() < TEAM_SIZE {
            let others = context
                .session
                .listings
                .town_players
                .iter()
                .filter(|who| climb.members.iter().all(|it| it.name != who.name));
            rows.extend(others.map(|who| Row::OtherPlayer(who.name.clone())).chain([Row::InviteByName]));
        }
        rows.push(Row::Quit);
        self.list.cursor = rows.iter().position(|row| Some(row) == self.rows.get(self.list.cursor)).unwrap_or(0);
        self.rows = rows;
    }

    fn invite(&mut self, name: String, context: &mut Context) {
        self.invited_name = Some(name.clone());
        send_order(context, TowerOrder::Invite(name));
    }
}

impl Screen for Squad {
    fn id(&self) -> ScreenId {
        ScreenId::Squad
    }

    fn update(&mut self, context: &mut Context) -> Transition {
        if context.poll_granted()
            && let Some(name) = self.invited_name.take()
        {
            context.toasts.show(&format!("{name} can join you at the Tower's gate."), None);
        }
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.input, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(KeyboardResult::Done(name)) = typed {
                self.invite(name, context);
            }
            return Transition::Stay;
        }
        if context.update_confirmation(&mut self.confirmation) {
            self.invited_name = None;
            return Transition::Stay;
        }
        if self.poll_timer.advance(context.elapsed_ms) {
            context.session.send(&ClientMessage::GetPlayerList);
        }
        let confirms = context.confirms();
        let Some(state) = LandingState::from_session(&context.session) else { return Transition::Close };
        self.refresh(&state, context);
        match self.rows[self.list.cursor].clone() {
            Row::Member(name) if context.input.pressed(Button::Y) && state.is_leader && name != state.me.name => {
                let dialog =
                    Dialog::new("Put them out?", format!("{name} keeps all that they have won."), "No", "Put out");
                self.confirmation = Some(Confirmation { request: Request::Tower(TowerOrder::Kick(name)), dialog });
            }
            Row::OtherPlayer(name) if confirms => self.invite(name, context),
            Row::InviteByName if confirms => {
                self.keyboard = Some(Keyboard::for_name("Invite", "Their character's name.", MAX_NAME_CHARS))
            }
            Row::Quit if confirms => self.confirmation = Some(quit_confirmation(&state.landing.climb)),
            _ => {}
        }
        self.list.update(&context.input, self.rows.len(), &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        Transition::close_if(context.cancels())
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let Some(state) = LandingState::from_session(&context.session) else { return };
        let climb = &state.landing.climb;
        let inside = ui.panel(Rect::centred(14, 600, 420));
        ui.text(inside.x + 4, inside.y + 4, TextStyle::new(GOLD), format_args!("Squad {}", climb.code));
        ui.icon_text(
            inside.right() - 4,
            inside.y + 4,
            "icon.token",
            TextStyle::new(SKY).right(),
            format_args!("{} this run", climb.tokens),
        );
        let area = inside.inset_top(34);
        for (index, row) in self.list.visible(&self.rows, VISIBLE_ROWS) {
            let rest = self.list.draw_text_row(ui, area, index, "");
            let member =
                (0..).zip(&climb.members).find(|(_, member)| matches!(row, Row::Member(name) if *name == member.name));
            let (status, label) = match (row, member) {
                (_, Some((place, member))) => (MemberStatus::of(member, place == climb.leader), member.name.as_str()),
                (Row::Member(name) | Row::OtherPlayer(name), _) => {
                    (MemberStatus { icon: "icon.person", label: "In town", colour: ASH }, name.as_str())
                }
                (Row::InviteByName, _) => {
                    (MemberStatus { icon: "icon.chat", label: "", colour: ASH }, "Invite by name")
                }
                (Row::Quit, _) => (MemberStatus { icon: "icon.exit", label: "", colour: CORAL }, "Quit this run"),
            };
            ui.icon_text(rest.x, rest.y, status.icon, TextStyle::PLAIN, label);
            ui.text(rest.right(), rest.y, TextStyle::new(status.colour).right(), status.label);
            for (x, SquadAnimalCard { art, .. }) in
                (rest.x + 220..).step_by(36).zip(member.iter().flat_map(|(_, member)| &member.animals))
            {
                ui.small_icon(x, rest.y - 8, art);
            }
        }
        self.list.draw_scroll_bar(ui, area, self.rows.len(), VISIBLE_ROWS, ROW_HEIGHT);
        let text =
            "The leader starts each floor once the others are ready. Friends can join until floor 1 is behind you.";
        ui.paragraph(area.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 14), TextStyle::new(SILVER).centred(), text);
        let (first, second) = match self.rows.get(self.list.cursor) {
            Some(Row::Member(name)) => ("", if state.is_leader && *name != state.me.name { "Put out" } else { "" }),
            Some(Row::Quit) => ("Quit", ""),
            _ => ("Invite", ""),
        };
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, first), (Button::Y, second)]);
    }

    fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }
}
