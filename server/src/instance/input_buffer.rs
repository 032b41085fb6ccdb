//! One player's jitter buffer of inputs, which gives the instance one input for each tick.

use std::collections::VecDeque;

use game::mode::Input;
use protocol::Controls;

/// The buffer's size, in ticks of input. An overflow is treated as a stall, and the older inputs are dropped.
const MAX_BUFFERED_INPUTS: usize = 6;
const INPUTS_KEPT_AFTER_STALL: usize = 2;
/// The number of consecutive inputs with no button held after which the hero is at rest. Further such inputs can be
/// skipped with no effect.
const IDLE_TICKS_BEFORE_SKIP: u8 = 15;
/// A tick is sent as one byte. One that seems older than this is slightly in the future, and counts as the present.
const MAX_LAG_TICKS: u8 = 240;

struct BufferedInput {
    input: protocol::Input,
    /// Whether the client left this input out, so that it arrived with the next one, a tick late.
    was_left_out: bool,
}

#[derive(Default)]
pub(super) struct InputBuffer {
    inputs: VecDeque<BufferedInput>,
    last_received: Option<protocol::Input>,
    /// The sequence number of the last input taken.
    pub acked_input: Option<u8>,
    idle_ticks: u8,
    /// Whether the previous tick found the buffer empty.
    was_starved: bool,
}

impl InputBuffer {
    pub fn push(&mut self, input: protocol::Input) {
        if let Some(last) = self.last_received.replace(input)
            && input.sequence.wrapping_sub(last.sequence) == 2
        {
            let (sequence, client_tick) = (last.sequence.wrapping_add(1), last.client_tick.wrapping_add(1));
            let repeat = protocol::Input { sequence, client_tick, ..last };
            self.inputs.push_back(BufferedInput { input: repeat, was_left_out: true });
        }
        self.inputs.push_back(BufferedInput { input, was_left_out: false });
        if self.inputs.len() > MAX_BUFFERED_INPUTS {
            self.inputs.drain(..self.inputs.len() - INPUTS_KEPT_AFTER_STALL);
        }
    }

    /// Takes the buttons for the step that ends on `tick`. There are two only if the previous step went without one that
    /// the client left out, so a player never has more inputs than there have been ticks.
    pub fn take(&mut self, tick: u32) -> [Option<Input>; 2] {
        // Jitter leaves inputs in the buffer, which adds latency. While the player stands still, skip one per tick.
        if self.idle_ticks >= IDLE_TICKS_BEFORE_SKIP && self.inputs.len() > INPUTS_KEPT_AFTER_STALL {
            self.inputs.pop_front_if(|buffered| buffered.input.controls == Controls::NONE);
        }
        let was_starved = std::mem::replace(&mut self.was_starved, self.inputs.is_empty());
        let is_catching_up = was_starved && self.inputs.front().is_some_and(|buffered| buffered.was_left_out);
        [self.take_one(tick), is_catching_up.then(|| self.take_one(tick)).flatten()]
    }

    fn take_one(&mut self, tick: u32) -> Option<Input> {
        let protocol::Input { sequence, controls, client_tick, .. } = self.inputs.pop_front()?.input;
        self.acked_input = Some(sequence);
        self.idle_ticks = if controls == Controls::NONE { self.idle_ticks.saturating_add(1) } else { 0 };
        let lag = Some((tick as u8).wrapping_sub(client_tick)).filter(|&lag| lag <= MAX_LAG_TICKS).unwrap_or(0);
        Some(Input::Controls { controls, lag })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn input(sequence: u8, controls: u16) -> protocol::Input {
        protocol::Input { sequence, controls: Controls(controls), client_tick: 96, snapshots_received: 0 }
    }

    fn buffer_of(sequences: std::ops::Range<u8>) -> InputBuffer {
        let mut buffer = InputBuffer::default();
        sequences.for_each(|sequence| buffer.push(input(sequence, sequence.into())));
        buffer
    }

    #[test]
    fn jitter_is_absorbed_at_one_input_per_tick() {
        let mut buffer = buffer_of(1..5);
        for number in 1..5 {
            assert_eq!(buffer.take(356), [Some(Input::Controls { controls: Controls(number), lag: 4 }), None]);
        }
        assert_eq!(buffer.take(356), [None, None]);
    }

    #[test]
    fn inputs_buffered_during_a_stall_are_dropped() {
        let mut buffer = buffer_of(1..31);
        let played: Vec<Input> = (0..30).flat_map(|_| buffer.take(100)).flatten().collect();
        assert!(played.len() <= MAX_BUFFERED_INPUTS);
        assert_eq!(played.last(), Some(&Input::Controls { controls: Controls(30), lag: 4 }));
    }

    #[test]
    fn a_client_that_leaves_gaps_on_every_tick_gets_no_more_inputs_than_ticks() {
        let mut buffer = InputBuffer::default();
        let mut played = 0;
        for tick in 1..=100 {
            if tick % 7 != 0 {
                buffer.push(input(2 * tick, 1));
            }
            played += buffer.take(tick.into()).into_iter().flatten().count();
            assert!(played <= tick.into());
        }
    }

    /// Returns the tick and the buttons of each input that is played, when the `n`th arrives on `arrivals[n]`.
    fn play(buttons: &[u16], arrivals: &[u32], is_left_out: impl Fn(usize) -> bool) -> Vec<(u32, Controls)> {
        let mut buffer = InputBuffer::default();
        let mut played = Vec::new();
        for tick in 0..100 {
            for index in (0..buttons.len()).filter(|&index| arrivals[index] == tick && !is_left_out(index)) {
                buffer.push(input(index as u8, buttons[index]));
            }
            for input in buffer.take(tick).into_iter().flatten() {
                let Input::Controls { controls, .. } = input else { panic!("{input:?}") };
                played.push((tick, controls));
            }
        }
        played
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn leaving_out_repeats_plays_the_same_buttons_and_delays_no_press(
            ticks in prop::collection::vec((1..3_u16, 0..4_u32), 41),
        ) {
            let buttons: Vec<u16> = ticks.iter().map(|&(buttons, _)| buttons).collect();
            // TCP delivers in order.
            let delayed = (0..).zip(&ticks).map(|(tick, &(_, delay))| tick + delay);
            let arrivals: Vec<u32> = delayed.scan(0, |latest, tick| { *latest = tick.max(*latest); Some(*latest) }).collect();
            let is_left_out = |index: usize| index % 2 == 1 && buttons[index] == buttons[index - 1];
            let (all_sent, fewer_sent) = (play(&buttons, &arrivals, |_| false), play(&buttons, &arrivals, is_left_out));
            prop_assert_eq!(fewer_sent.len(), buttons.len());
            for (index, (all, fewer)) in all_sent.into_iter().zip(fewer_sent).enumerate() {
                prop_assert_eq!(all.1, fewer.1);
                prop_assert!(is_left_out(index) || fewer.0 <= all.0, "input {} is late", index);
            }
        }
    }
}
