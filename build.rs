//! The binary embeds these folders, and Cargo would not notice a file added to one.

fn main() {
    println!("cargo::rerun-if-changed=content");
    println!("cargo::rerun-if-changed=scripts");
    println!("cargo::rerun-if-changed=tools/cli/commands/new/templates");
    println!("cargo::rerun-if-changed=tools/viewer");
}
