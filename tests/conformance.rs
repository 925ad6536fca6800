//! Every case as a named test, against the reference server.

fn main() -> std::process::ExitCode {
    relay_conformance::test([], || {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(relay_conformance::reference::serve(
            listener.try_into().unwrap(),
            None,
        ));
        url
    })
}
