//! Sharing one clock. Cases that want it moved wait together, and it moves to the earliest time that any wants.

use tokio::sync::{mpsc, oneshot};

/// An attempt's way to ask for time to pass.
#[derive(Clone)]
pub struct ClockTicket(mpsc::UnboundedSender<Wish>);

/// The scheduler's end.
pub struct SharedClock {
    ticket: ClockTicket,
    wishes: mpsc::UnboundedReceiver<Wish>,
    waiting: Vec<Wish>,
}

struct Wish {
    seconds_left: u64,
    /// A move failed while it waited, so more time than it asked for may have passed.
    is_disturbed: bool,
    reply: oneshot::Sender<Turn>,
}

pub struct Turn {
    /// Set for the one attempt that has to move the clock for all.
    pub task: Option<Move>,
    pub is_disturbed: bool,
}

pub struct Move {
    pub seconds: u64,
    /// To be told once the clock has moved.
    pub done: oneshot::Sender<()>,
}

impl ClockTicket {
    /// Resolves when the time has passed, or when this attempt has to move the clock the rest of the way.
    pub async fn wait(&self, seconds: u64) -> Turn {
        let (reply, turn) = oneshot::channel();
        let _ = self.0.send(Wish {
            seconds_left: seconds,
            is_disturbed: false,
            reply,
        });
        turn.await.unwrap_or(Turn {
            task: None,
            is_disturbed: true,
        })
    }
}

impl SharedClock {
    pub fn new() -> Self {
        let (sender, wishes) = mpsc::unbounded_channel();
        Self {
            ticket: ClockTicket(sender),
            wishes,
            waiting: Vec::new(),
        }
    }

    pub fn ticket(&self) -> ClockTicket {
        self.ticket.clone()
    }

    /// Resolves when one more attempt has begun to wait.
    pub async fn next_wish(&mut self) {
        self.waiting.extend(self.wishes.recv().await);
    }

    /// How many attempts wait. One that was interrupted no longer does.
    pub fn waiting(&mut self) -> usize {
        self.waiting.retain(|wish| !wish.reply.is_closed());
        self.waiting.len()
    }

    /// Has the attempt with the earliest wish move the clock, and wakes all whose time has then come.
    pub async fn move_to_earliest(&mut self) {
        self.waiting
            .sort_by_key(|wish| std::cmp::Reverse(wish.seconds_left));
        let Some(Wish {
            seconds_left: seconds,
            is_disturbed,
            reply,
        }) = self.waiting.pop()
        else {
            return;
        };
        let (done, moved) = oneshot::channel();
        let _ = reply.send(Turn {
            task: Some(Move { seconds, done }),
            is_disturbed,
        });
        let has_moved = moved.await.is_ok();
        for wish in &mut self.waiting {
            wish.seconds_left -= if has_moved { seconds } else { 0 };
            wish.is_disturbed |= !has_moved;
        }
        for wish in self.waiting.extract_if(.., |wish| wish.seconds_left == 0) {
            let _ = wish.reply.send(Turn {
                task: None,
                is_disturbed: wish.is_disturbed,
            });
        }
    }
}
