//! The Tower's entrance tab: starting or resuming a climb, alone or in a squad, or joining by invitation or code.

use protocol::{ClimbCard, Request, SquadInvitation, TowerOrder};

use super::common::{draw_tokens, send_order};
use crate::gfx::draw_list::Rect;
use crate::input::button::Button;
use crate::screens::{Confirmation, Context};
use crate::ui::colour::{ASH, CREAM, GOLD, SILVER, SKY};
use crate::ui::{Dialog, Keyboard, KeyboardResult, LINE_HEIGHT, List, Painter, ROW_HEIGHT, TextStyle, button_hints};

const PANEL: Rect = Rect::new(198, 50, 440, 394);
const VISIBLE_ROWS: usize = 5;
const MAX_CODE_CHARS: usize = 8;

#[derive(Clone, Copy)]
enum Row<'a> {
    /// Resumes the climb in `run`, or starts one if there is none.
    Climb {
        is_solo: bool,
        run: Option<&'a ClimbCard>,
    },
    Invitation(&'a SquadInvitation),
    JoinByCode,
}

pub(super) struct Entrance {
    greeting: String,
    list: List,
    keyboard: Option<Keyboard>,
    confirmation: Option<Confirmation>,
}

/// Returns the squad invitations from unmuted players.
pub(crate) fn squad_invitations(context: &Context) -> impl Iterator<Item = &SquadInvitation> {
    let invitations = context.session.tower().invitations.iter();
    invitations.filter(|invitation| !context.saves.settings.is_muted(&invitation.host))
}

/// Returns the menu's rows. Offline there is no squad row, unless the character is still in a squad formed while this
/// device was hosting.
fn rows(context: &Context) -> impl Iterator<Item = Row<'_>> {
    let tower = context.session.tower();
    let is_online = !context.session.is_offline();
    let climb = |solo| tower.climbs.iter().find(|climb| climb.is_solo == solo);
    let squad = (is_online || climb(false).is_some()).then_some(Row::Climb { is_solo: false, run: climb(false) });
    let invitations = squad_invitations(context).map(Row::Invitation);
    let by_code = (is_online && climb(false).is_none()).then_some(Row::JoinByCode);
    [Row::Climb { is_solo: true, run: climb(true) }].into_iter().chain(squad).chain(invitations).chain(by_code)
}

/// Returns the request to quit a climb, and the dialog that confirms it.
pub(super) fn quit_confirmation(climb: &ClimbCard) -> Confirmation {
    let loss = if climb.members.len() > 1 {
        "The others go on without you, and cannot be joined above floor 1."
    } else {
        "The run ends."
    };
    let text = format!("{loss} You keep your tokens, crates and animals.");
    Confirmation {
        request: Request::Tower(TowerOrder::Quit { solo: climb.is_solo }),
        dialog: Dialog::new("Quit this run?", text, "Keep it", "Quit"),
    }
}

impl Entrance {
    pub fn new(greeting: &str) -> Self {
        Self { greeting: greeting.into(), list: List::default(), keyboard: None, confirmation: None }
    }

    pub fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }

    pub fn is_modal(&self) -> bool {
        self.is_typing() || self.confirmation.is_some()
    }

    pub fn update(&mut self, context: &mut Context) {
        context.poll_granted();
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.input, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(KeyboardResult::Done(code)) = typed {
                send_order(context, TowerOrder::Join(code));
            }
            return;
        }
        if context.update_confirmation(&mut self.confirmation) {
            return;
        }
        let length = rows(context).count();
        self.list.update(&context.input, length, &mut context.sound);
        self.list.scroll(VISIBLE_ROWS);
        let confirms = context.confirms();
        let declines = context.input.pressed(Button::Y);
        let tower_order = match rows(context).nth(self.list.cursor) {
            Some(Row::Climb { is_solo: solo, .. }) if confirms => TowerOrder::Enter { solo },
            Some(Row::Invitation(invitation)) if confirms => TowerOrder::Join(invitation.code.clone()),
            Some(Row::Invitation(invitation)) if declines => TowerOrder::Decline(invitation.code.clone()),
            Some(Row::Climb { run: Some(climb), .. }) if declines => {
                self.confirmation = Some(quit_confirmation(climb));
                return;
            }
            Some(Row::JoinByCode) if confirms => {
                self.keyboard =
                    Some(Keyboard::for_name("Join a squad", "The code on its leader's screen.", MAX_CODE_CHARS));
                return;
            }
            _ => return,
        };
        send_order(context, tower_order);
    }

    pub fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some(confirmation) = &self.confirmation {
            return confirmation.dialog.draw(ui);
        }
        let tower = context.session.tower();
        let picture = ui.sprite(2, 46, "tower.outside");
        let height = |floor: u8| (picture.y + 376 - i32::from(floor) * 34 / 10) & !1;
        if tower.record.highest_floor > 0 {
            ui.sprite(picture.centre_x() - 56, height(tower.record.highest_floor) - 10, "icon.trophy");
        }
        for climb in &tower.climbs {
            ui.sprite(picture.centre_x() + if climb.is_solo { -8 } else { 14 }, height(climb.floor) - 20, "tower.flag");
        }

        let inside = ui.panel(PANEL);
        ui.sprite(inside.x, inside.y, &tower.record.badge);
        ui.text(inside.x + 60, inside.y + 4, TextStyle::new(GOLD), format_args!("Rank {}", tower.record.rank));
        ui.text(
            inside.x + 60,
            inside.y + 4 + LINE_HEIGHT,
            TextStyle::new(SILVER),
            format_args!("Best: floor {}", tower.record.highest_floor),
        );
        draw_tokens(ui, inside.right(), inside.y + 4, tower.tokens);
        ui.paragraph(inside.inset_top(58), TextStyle::new(CREAM), &self.greeting);
        let area = inside.inset_top(110);
        for (index, row) in rows(context).enumerate().filter(|(index, _)| self.list.is_visible(*index, VISIBLE_ROWS)) {
            let (rest, floor) = match row {
                Row::Climb { is_solo: solo, run: None } => {
                    (self.list.draw_text_row(ui, area, index, if solo { "Climb alone" } else { "Form a squad" }), None)
                }
                Row::Climb { is_solo: solo, run: Some(climb) } => (
                    self.list.draw_text_row(ui, area, index, if solo { "Go on alone" } else { "Rejoin your squad" }),
                    Some(climb.floor),
                ),
                Row::Invitation(SquadInvitation { host, .. }) => {
                    (self.list.draw_text_row(ui, area, index, format_args!("Join {host}")), Some(1))
                }
                Row::JoinByCode => (self.list.draw_text_row(ui, area, index, "Join by code"), None),
            };
            if let Some(floor) = floor {
                ui.text(rest.right(), rest.y, TextStyle::new(SKY).right(), format_args!("Floor {floor}"));
            }
        }
        let (text, second) = match rows(context).nth(self.list.cursor) {
            Some(Row::Climb { run: Some(_), .. }) => ("It has waited on a safe floor.", "Quit this run"),
            Some(Row::Climb { is_solo: true, run: None }) => {
                ("Your three animals fight, and you give the orders. Nothing can be lost.", "")
            }
            Some(Row::Invitation(_)) => ("They have asked you into their squad.", "Decline"),
            _ => ("Up to three climb together. Friends join on floor 1.", ""),
        };
        ui.paragraph(area.inset_top(VISIBLE_ROWS as i32 * ROW_HEIGHT + 12), TextStyle::new(ASH).centred(), text);
        button_hints::draw_bar(ui, &[(Button::B, "Back"), (Button::A, "Enter"), (Button::Y, second)]);
    }
}
