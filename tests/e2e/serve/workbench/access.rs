//! Who may write, and where.

use super::*;
use crate::support::{quarrel, write};

#[test]
fn only_an_admin_has_the_workbench() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    tune(&server, JAB, "9");
    for request in
        ["GET ", "GET /numbers/rules", "POST /keep", "POST /undo", "POST /trial", "DELETE /trial"]
    {
        let request = request.replace(' ', &format!(" {ROUTE}"));
        assert_eq!(server.http(&request, &[], b"").0, 401, "{request}");
        for token in [server.spectator.clone(), server.token("red")] {
            assert_eq!(server.bytes_as(&token, &request, b"").0, 403, "{request}");
        }
    }
    assert_eq!(read(&folder, "camp/rules.toml"), RULES);
}

#[test]
fn a_configured_or_locked_server_tunes_but_does_not_write() {
    let folder = camp();
    write(folder.path().join("server.toml"), "");
    assert_eq!(quarrel(&folder, &["lock", "camp"]).code, 0);
    for (flag, why) in [("--config=server.toml", "write_packs"), ("--locked", "locked")] {
        let server = Server::start(&folder, &[SCENARIO, "--paused", flag]);
        assert_eq!(tune(&server, JAB, "9")["packs"], json!([]));
        assert!(refused(&server, "keep", json!({})).contains(why));
        for action in ["save_scenario", "save_test"] {
            assert!(refused(&server, action, json!({ "name": "new" })).contains(why));
        }
    }
    assert_eq!(read(&folder, "camp/rules.toml"), RULES);
}

#[test]
fn a_new_file_stays_in_its_pack_and_replaces_nothing() {
    let folder = camp();
    let server = Server::start(&folder, &[SCENARIO, "--paused"]);
    for name in ["../up", "a/b", "a\\b", "..", ".hidden", "", "yard"] {
        refused(&server, "save_scenario", json!({ "name": name }));
    }
    refused(&server, "save_scenario", json!({ "name": "new", "pack": "std" }));
    assert_eq!(fs::read_dir(folder.path().join("camp/scenarios")).unwrap().count(), 1);
    assert_eq!(read(&folder, SCENARIO), YARD);
    #[cfg(unix)]
    {
        let outside = folder.path().join("outside");
        fs::create_dir(&outside).unwrap();
        step(&mut server.viewer(ADMIN), 1);
        let link = folder.path().join("camp/tests");
        std::os::unix::fs::symlink(&outside, &link).unwrap();
        assert!(
            refused(&server, "save_test", json!({ "name": "new" })).contains("out of its pack")
        );
        assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
    }
}
