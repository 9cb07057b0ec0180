//! How the shared library names itself, and that it stays loaded.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("VENDOR") == "apple" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libquarrel.dylib");
    } else if target("FAMILY") == "unix" {
        // Its threads outlive the last handle by a moment, so `dlclose` must leave their code mapped.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libquarrel.so,-z,nodelete");
    }
}
