//! The landing screen, between Tower battles: the last battle's result, and the squad's next move.

use protocol::{Aftermath, Climber, Prospect, Request, TOP_FLOOR, TowerOrder};

use super::menu::{Menu, Page};
use super::squad::Squad;
use super::stable::Stable;
use super::{ACTIONS, draw_floor, draw_health, draw_icon, draw_tokens, order};
use crate::button::Button;
use crate::scene::{Rect, WIDTH};
use crate::screens::chat::Chat;
use crate::screens::{Context, Name, Screen, Step};
use crate::session::Session;
use crate::theatre::set::animal_spot;
use crate::ui::colour::{self, ASH, CORAL, CREAM, GOLD, INK, LIME, SILVER, SLATE, WHITE};
use crate::ui::{Clock, Dialog, LINE, Painter, Pen, hints};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Go,
    Shop,
    Crates,
    Team,
    Squad,
    Leave,
}

pub struct Landing {
    chosen: Choice,
    asking: Option<(Request, Dialog)>,
}

/// The current landing, and this player's role in the squad.
pub(super) struct Here<'a> {
    pub landing: &'a protocol::Landing,
    pub me: &'a Climber,
    pub leads: bool,
    /// The time until every member's animals have rested.
    rest: u32,
}

impl<'a> Here<'a> {
    pub fn of(session: &'a Session) -> Option<Self> {
        let (landing, name) = (session.landing()?, &session.profile.as_ref()?.character.name);
        let (place, me) = (0..).zip(&landing.climb.members).find(|(_, member)| member.name == *name)?;
        Some(Self {
            landing,
            me,
            leads: place == landing.climb.leader,
            rest: landing.rest.saturating_sub(session.tower_age_ms / 1000),
        })
    }

    fn is_safe(&self) -> bool {
        matches!(self.landing.prospect, Prospect::Rest | Prospect::Summit)
    }

    fn choices(&self) -> impl Iterator<Item = (Choice, &'static str, &'static str)> + Clone + use<> {
        let go = match self.landing.prospect {
            Prospect::Summit => "Finish",
            _ if !self.leads => {
                if self.me.is_ready {
                    "Wait"
                } else {
                    "Ready"
                }
            }
            Prospect::Retry => "Retry",
            _ if self.landing.hint.is_some() => "Boss",
            _ => "Climb",
        };
        let leave = match self.landing.prospect {
            Prospect::Rest => Some("Town"),
            Prospect::Onward | Prospect::Retry => self.leads.then_some("Retreat"),
            Prospect::Summit => None,
        };
        let choices = [
            Some((Choice::Go, "icon.tower", go)),
            Some((Choice::Shop, "icon.token", "Shop")),
            Some((Choice::Crates, "icon.crate", "Crates")),
            self.is_safe().then_some((Choice::Team, "icon.paw", "Team")),
            (!self.landing.climb.is_solo).then_some((Choice::Squad, "icon.party", "Squad")),
            leave.map(|label| (Choice::Leave, "icon.exit", label)),
        ];
        choices.into_iter().flatten()
    }

    /// Draws what the squad is waiting for or should know, and returns the y below the text.
    fn draw_outlook(&self, ui: &mut Painter, area: Rect) -> i32 {
        let (climb, pen) = (&self.landing.climb, Pen::of(CREAM));
        let is_awaited = |&(place, member): &(u8, &Climber)| place != climb.leader && !member.is_ready;
        let awaited = (0..).zip(&climb.members).find(is_awaited).filter(|_| self.leads || self.me.is_ready);
        let is_recruiting = !climb.is_solo && climb.floor == 1 && climb.members.len() == 1;
        match (self.landing.prospect, &self.landing.hint, awaited) {
            (Prospect::Summit, ..) => ui.paragraph(area, pen, "The Tower is yours. Every crate can now be won again."),
            _ if self.rest > 0 => {
                ui.paragraph(area, pen, format_args!("The animals must rest for {}.", Clock(self.rest)))
            }
            (Prospect::Retry, ..) => ui.paragraph(area, pen, format_args!("One more try. {}", self.landing.advice)),
            (_, Some(hint), _) => ui.paragraph(area, Pen::of(CORAL), format_args!("{hint} Ask at the shop.")),
            _ if is_recruiting => {
                ui.paragraph(area, pen, format_args!("Invite from Squad, or give friends the code {}.", climb.code))
            }
            (.., Some((_, member))) => {
                ui.paragraph(area, pen, format_args!("Waiting for {} to be ready.", member.name))
            }
            (Prospect::Rest, ..) => ui.paragraph(area, pen, "A safe floor. Everyone is healed, and the run can wait."),
            (Prospect::Onward, ..) => ui.paragraph(
                area,
                pen,
                format_args!("Wounds carry over. A wipe leads back to floor {}.", climb.checkpoint),
            ),
        }
    }

    fn retreat(&self) -> Dialog {
        let (floor, is_retry) = (self.landing.climb.checkpoint, self.landing.prospect == Prospect::Retry);
        let rest = if is_retry { " That declines the retry, so the animals must rest." } else { "" };
        Dialog::new(
            "Retreat?",
            format!("You go back to floor {floor}, and keep all that you have won.{rest}"),
            "Stay",
            "Retreat",
        )
    }
}

impl Default for Landing {
    fn default() -> Self {
        Self { chosen: Choice::Go, asking: None }
    }
}

impl Landing {
    fn act(&mut self, context: &mut Context) -> Step {
        let Some(here) = Here::of(&context.session) else { return Step::Stay };
        let wish = match self.chosen {
            Choice::Shop => return Step::open(Menu::inside(Page::Shop, &context.session)),
            Choice::Crates => return Step::open(Menu::inside(Page::Crates, &context.session)),
            Choice::Team => return Step::open(Stable::default()),
            Choice::Squad => return Step::open(Squad::default()),
            Choice::Go if here.landing.prospect == Prospect::Summit => TowerOrder::StepOut,
            Choice::Go if here.leads => TowerOrder::Advance,
            Choice::Go => TowerOrder::Ready(!here.me.is_ready),
            Choice::Leave if here.is_safe() => TowerOrder::StepOut,
            Choice::Leave => {
                self.asking = Some((Request::Tower(TowerOrder::Retreat), here.retreat()));
                return Step::Stay;
            }
        };
        order(context, wish);
        Step::Stay
    }
}

impl Screen for Landing {
    fn name(&self) -> Name {
        Name::Landing
    }

    fn update(&mut self, context: &mut Context) -> Step {
        if context.is_granted() {
            self.chosen = Choice::Go;
        }
        let Some(choices) = Here::of(&context.session).map(|here| here.choices().map(|it| it.0)) else {
            return Step::Stay;
        };
        if context.put(&mut self.asking) {
            return Step::Stay;
        }
        let (place, by) = (choices.clone().position(|it| it == self.chosen).unwrap_or(0), context.pad.nudge().0);
        let place = (place as i32 + by).rem_euclid(choices.clone().count() as i32);
        self.chosen = choices.into_iter().nth(place as usize).unwrap_or(Choice::Go);
        if by != 0 {
            context.sound.play("menu_move");
        }
        match () {
            () if context.pad.pressed(Button::R2) || context.pad.pressed(Button::L2) => Chat::open(context),
            () if context.confirms() => self.act(context),
            () => Step::Stay,
        }
    }

    fn draw(&self, ui: &mut Painter, context: &Context) {
        let Some(here) = Here::of(&context.session) else { return };
        if let Some((_, dialog)) = &self.asking {
            return dialog.draw(ui);
        }
        let (landing, climb, tower) = (here.landing, &here.landing.climb, &context.session.tower);
        draw_floor(ui, climb.floor, &landing.scenery.name);
        let right = draw_tokens(ui, WIDTH - 8, 6, tower.tokens) - 16;
        for floor in climb.checkpoint..climb.checkpoint.saturating_add(10).min(TOP_FLOOR + 1) {
            let (x, is_last) = (right - 14 * i32::from(climb.checkpoint + 10 - floor), floor == climb.checkpoint + 9);
            let (colour, rise) = (
                if floor <= climb.floor {
                    GOLD
                } else if is_last {
                    CORAL
                } else {
                    SLATE
                },
                if is_last { 16 } else { 8 },
            );
            ui.fill(Rect::new(x, 22 - rise, 10, rise), colour);
        }
        draw_members(ui, &here);

        let heading = if landing.aftermath.is_some() { 40 } else { 0 };
        let news = Rect::centred(32, 620, heading + 2 * LINE + 18);
        let plate = ui.scene.marks.len();
        ui.border(news, "ui.inset");
        landing.aftermath.iter().for_each(|aftermath| draw_aftermath(ui, news.inset(10), aftermath));
        ui.scene.marks[plate].0.height = here.draw_outlook(ui, news.inset(10).below(heading)) + 6 - news.y;

        ui.fill(ACTIONS, INK);
        let width = ((WIDTH - 4) / here.choices().count() as i32) & !1;
        for (x, (choice, icon, label)) in (2..).step_by(width as usize).zip(here.choices()) {
            let (slot, is_chosen) = (Rect::new(x, ACTIONS.y + 4, width - 2, 42), choice == self.chosen);
            let is_tempting = choice == Choice::Crates && tower.crates.iter().any(|kind| kind.held > 0);
            ui.border(slot, if is_chosen { "ui.focus" } else { "ui.inset" });
            let colour = if is_tempting {
                GOLD
            } else if is_chosen {
                WHITE
            } else {
                SILVER
            };
            ui.labelled(slot.middle(), slot.y + 13, icon, Pen::of(colour).centred(), label);
        }
        hints::bar(ui, &[(Button::A, "Choose"), (Button::Left, "Move"), (Button::R2, "Chat"), (Button::Start, "Menu")]);
    }

    fn prompts(&self) -> Option<i32> {
        self.asking.is_none().then_some(ACTIONS.y)
    }

    fn is_asking(&self) -> bool {
        self.asking.is_some()
    }
}

fn draw_members(ui: &mut Painter, here: &Here) {
    let (climb, players) = (&here.landing.climb, here.landing.climb.members.len());
    for (player, member) in (0..).zip(&climb.members) {
        for (animal, (_, health)) in (0..).zip(&member.animals).filter(|_| member.is_inside) {
            draw_health(ui, animal_spot(players, player, animal), *health, LIME);
        }
        if players > 1 {
            let y = 2 * animal_spot(players, player, 0).1;
            ui.text(4, y - 20, Pen::of(if member.name == here.me.name { GOLD } else { SILVER }), &member.name);
            let (icon, words, colour) = standing(member, player == climb.leader);
            ui.labelled(344, y - 20, icon, Pen::of(colour), words);
        }
    }
}

/// Returns the icon, label and colour of a squad member's status.
pub(super) fn standing(member: &Climber, leads: bool) -> (&'static str, &'static str, u32) {
    match () {
        () if !member.is_inside => ("icon.exit", "In town", ASH),
        () if leads => ("icon.crown", "Leader", GOLD),
        () if member.is_ready => ("icon.check", "Ready", LIME),
        () => ("icon.wait", "Not ready", SILVER),
    }
}

fn draw_aftermath(ui: &mut Painter, area: Rect, aftermath: &Aftermath) {
    let mut x =
        ui.text(area.x, area.y + 8, Pen::of(if aftermath.is_won { GOLD } else { CORAL }), &aftermath.heading).right()
            + 16;
    if aftermath.is_won {
        x = ui.labelled(x, area.y + 8, "icon.token", Pen::of(CREAM), format_args!("+{}", aftermath.tokens)).right()
            + 12;
    }
    for art in &aftermath.crates {
        x = ui.icon_of(x, area.y, art).right() + 4;
    }
    if let Some(prize) = &aftermath.prize {
        draw_icon(ui, x + 8, area.y, prize);
        ui.text(x + 46, area.y + 8, Pen::of(colour::of(prize.rarity)), "Drop!");
    }
}
