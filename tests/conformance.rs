//! Every case as a named test, against the reference server.

use relay_conformance::reference::{Revision, Server};

fn main() -> std::process::ExitCode {
    relay_conformance::test([], || {
        let server = Server::new(Revision::default(), None).unwrap();
        server.start().unwrap()
    })
}
