//! The Tower's entrance tab: starting or resuming a run, alone or in a squad, or joining by invitation or code.

use protocol::{ClimbCard, Request, TowerOrder};

use super::order;
use crate::button::Button;
use crate::scene::Rect;
use crate::screens::Context;
use crate::ui::colour::{ASH, CREAM, GOLD, SILVER, SKY};
use crate::ui::{Dialog, Keyboard, LINE, List, Painter, Pen, ROW, Typed, hints};

const PANEL: Rect = Rect::new(198, 50, 440, 394);
const ROWS: usize = 5;
const LONGEST_CODE: usize = 8;

#[derive(Clone, Copy)]
enum Row<'a> {
    /// Starts or resumes a run. It holds whether the run is solo, and the existing run, if any.
    Climb(bool, Option<&'a ClimbCard>),
    Invitation(&'a (String, String)),
    ByCode,
}

pub(super) struct Gate {
    greeting: String,
    list: List,
    keyboard: Option<Keyboard>,
    asking: Option<(Request, Dialog)>,
}

/// Returns the menu's rows. Offline there is no squad row, unless a squad remains from when the world was hosted.
fn rows(context: &Context) -> impl Iterator<Item = Row<'_>> {
    let (tower, is_online) = (&context.session.tower, !context.session.is_offline());
    let climb = |solo| tower.climbs.iter().find(|climb| climb.is_solo == solo);
    let squad = (is_online || climb(false).is_some()).then_some(Row::Climb(false, climb(false)));
    let invitations = context.tower_invitations().map(Row::Invitation);
    let by_code = (is_online && climb(false).is_none()).then_some(Row::ByCode);
    [Row::Climb(true, climb(true))].into_iter().chain(squad).chain(invitations).chain(by_code)
}

/// Returns the request to quit a run, and the dialog that confirms it.
pub(super) fn ask_to_quit(climb: &ClimbCard) -> (Request, Dialog) {
    let loss = if climb.members.len() > 1 {
        "The others go on without you, and cannot be joined above floor 1."
    } else {
        "The run ends."
    };
    let text = format!("{loss} You keep your tokens, crates and animals.");
    (Request::Tower(TowerOrder::Quit { solo: climb.is_solo }), Dialog::new("Quit this run?", text, "Keep it", "Quit"))
}

impl Gate {
    pub fn new(greeting: &str) -> Self {
        Self { greeting: greeting.into(), list: List::default(), keyboard: None, asking: None }
    }

    pub fn is_typing(&self) -> bool {
        self.keyboard.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.is_typing() || self.asking.is_some()
    }

    pub fn update(&mut self, context: &mut Context) {
        context.is_granted();
        if let Some(keyboard) = &mut self.keyboard {
            let typed = keyboard.update(&context.pad, &context.typed, &mut context.sound);
            self.keyboard.take_if(|_| typed.is_some());
            if let Some(Typed::Done(code)) = typed {
                order(context, TowerOrder::Join(code));
            }
            return;
        }
        if context.put(&mut self.asking) {
            return;
        }
        let length = rows(context).count();
        self.list.update(&context.pad, length, &mut context.sound);
        self.list.scroll(ROWS);
        let (confirms, declines) = (context.confirms(), context.pad.pressed(Button::Y));
        let wish = match rows(context).nth(self.list.cursor) {
            Some(Row::Climb(solo, _)) if confirms => TowerOrder::Enter { solo },
            Some(Row::Invitation((_, code))) if confirms => TowerOrder::Join(code.clone()),
            Some(Row::Invitation((_, code))) if declines => TowerOrder::Decline(code.clone()),
            Some(Row::Climb(_, Some(climb))) if declines => return self.asking = Some(ask_to_quit(climb)),
            Some(Row::ByCode) if confirms => {
                return self.keyboard =
                    Some(Keyboard::for_name("Join a squad", "The code on its leader's screen.", LONGEST_CODE));
            }
            _ => return,
        };
        order(context, wish);
    }

    pub fn draw(&self, ui: &mut Painter, context: &Context) {
        if let Some(keyboard) = &self.keyboard {
            return keyboard.draw(ui);
        }
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        let (tower, picture) = (&context.session.tower, ui.picture(2, 46, "tower.outside"));
        let height = |floor: u8| (picture.y + 376 - i32::from(floor) * 34 / 10) & !1;
        if tower.record.highest > 0 {
            ui.picture(picture.middle() - 56, height(tower.record.highest) - 10, "icon.trophy");
        }
        for climb in &tower.climbs {
            ui.picture(picture.middle() + if climb.is_solo { -8 } else { 14 }, height(climb.floor) - 20, "tower.flag");
        }

        let inside = ui.panel(PANEL);
        ui.picture(inside.x, inside.y, &tower.record.badge);
        ui.text(inside.x + 60, inside.y + 4, Pen::of(GOLD), format_args!("Rank {}", tower.record.rank));
        ui.text(
            inside.x + 60,
            inside.y + 4 + LINE,
            Pen::of(SILVER),
            format_args!("Best: floor {}", tower.record.highest),
        );
        super::draw_tokens(ui, inside.right(), inside.y + 4, tower.tokens);
        ui.paragraph(inside.below(58), Pen::of(CREAM), &self.greeting);
        let area = inside.below(110);
        for (index, row) in rows(context).enumerate().filter(|(index, _)| self.list.shows(*index, ROWS)) {
            let (rest, floor) = match row {
                Row::Climb(solo, None) => {
                    (self.list.line(ui, area, index, if solo { "Climb alone" } else { "Form a squad" }), None)
                }
                Row::Climb(solo, Some(climb)) => (
                    self.list.line(ui, area, index, if solo { "Go on alone" } else { "Rejoin your squad" }),
                    Some(climb.floor),
                ),
                Row::Invitation((host, _)) => (self.list.line(ui, area, index, format_args!("Join {host}")), Some(1)),
                Row::ByCode => (self.list.line(ui, area, index, "Join by code"), None),
            };
            floor.into_iter().for_each(|floor| {
                _ = ui.text(rest.right(), rest.y, Pen::of(SKY).right(), format_args!("Floor {floor}"))
            });
        }
        let (words, second) = match rows(context).nth(self.list.cursor) {
            Some(Row::Climb(_, Some(_))) => ("It has waited on a safe floor.", "Quit this run"),
            Some(Row::Climb(true, None)) => {
                ("Your three animals fight, and you give the orders. Nothing can be lost.", "")
            }
            Some(Row::Invitation(_)) => ("They have asked you into their squad.", "Decline"),
            _ => ("Up to three climb together. Friends join on floor 1.", ""),
        };
        ui.paragraph(area.below(ROWS as i32 * ROW + 12), Pen::of(ASH).centred(), words);
        hints::bar(ui, &[(Button::B, "Back"), (Button::A, "Enter"), (Button::Y, second)]);
    }
}
