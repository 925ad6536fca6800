//! What a command costs in time and memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub mib: f64,
}

pub fn measure(folder: &Path, program: &str, arguments: &str, code: i32) -> Cost {
    let mut command = Command::new("/usr/bin/time");
    command
        .args(["-o", "cost", "-qf", "%U %S %M", program])
        .args(arguments.split(' '));
    let started = Instant::now();
    let status = command
        .current_dir(folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .expect("GNU time runs");
    let wall = started.elapsed().as_secs_f64();
    assert_eq!(status.code(), Some(code), "{program} {arguments}");
    let figures: Vec<f64> = std::fs::read_to_string(folder.join("cost"))
        .unwrap()
        .split_whitespace()
        .map(|n| n.parse().unwrap())
        .collect();
    Cost {
        wall,
        cpu: figures[0] + figures[1],
        mib: figures[2] / 1024.0,
    }
}

/// The medians of two commands, run in turn.
pub fn side_by_side(rounds: usize, run: [&dyn Fn() -> Cost; 2]) -> [Cost; 2] {
    let samples: Vec<[Cost; 2]> = (0..rounds).map(|_| run.map(|run| run())).collect();
    let median = |side: usize, figure: fn(&Cost) -> f64| {
        let mut figures: Vec<f64> = samples.iter().map(|pair| figure(&pair[side])).collect();
        figures.sort_by(f64::total_cmp);
        figures[rounds / 2]
    };
    [0, 1].map(|side| Cost {
        wall: median(side, |cost| cost.wall),
        cpu: median(side, |cost| cost.cpu),
        mib: median(side, |cost| cost.mib),
    })
}
