//! Finding a Vulkan driver on Linux, and installing the software one where there is none.
//!
//! Windows and macOS always have a GPU API that wgpu can use.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Failure, run};

const PACKAGES: [&str; 2] = ["mesa-vulkan-drivers", "libvulkan1"];

/// Makes sure that wgpu will find an adapter. Without `install`, only says how.
pub fn ensure(install: bool) -> Result<(), Failure> {
    if !cfg!(target_os = "linux") || has_driver() {
        return Ok(());
    }
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    if !is_debian(&release) {
        // Distributions keep drivers in places of their own, so this is advice and no verdict.
        eprintln!(
            "No Vulkan driver was found. If no GPU adapter opens, install the Vulkan loader and \
             your GPU's driver or Mesa's lavapipe (Fedora: vulkan-loader mesa-vulkan-drivers; \
             Arch: vulkan-icd-loader vulkan-swrast)."
        );
        return Ok(());
    }
    let steps = install_steps(is_root());
    let shown = steps.iter().map(|step| step.join(" ")).collect::<Vec<_>>().join(" && ");
    if !install {
        return Err(
            format!("no Vulkan driver was found. Install the software one:\n  {shown}").into()
        );
    }
    eprintln!("No Vulkan driver was found, so the software one is being installed:\n  {shown}");
    let [update, install] = steps.map(|step| {
        run(Command::new(step[0]).args(&step[1..]).env("DEBIAN_FRONTEND", "noninteractive"))
    });
    // One unreachable package list fails the update, though the install may still work.
    install.map_err(|_| {
        let step = if update.is_err() { "apt-get update" } else { "apt-get install" };
        format!("{step} failed. Install the driver, then try again:\n  {shown}").into()
    })
}

fn install_steps(root: bool) -> [Vec<&'static str>; 2] {
    let sudo: &[&str] = if root { &[] } else { &["sudo"] };
    let install = ["apt-get", "install", "-y", "--no-install-recommends"];
    [[sudo, &["apt-get", "update"]].concat(), [sudo, &install, &PACKAGES].concat()]
}

fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0")
}

fn is_debian(os_release: &str) -> bool {
    os_release
        .lines()
        .filter_map(|line| line.strip_prefix("ID=").or_else(|| line.strip_prefix("ID_LIKE=")))
        .flat_map(|names| names.trim_matches('"').split(' '))
        .any(|name| name == "debian" || name == "ubuntu")
}

/// Whether there is a loader and a driver manifest where the loader looks for one.
fn has_driver() -> bool {
    let named = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"]
        .iter()
        .any(|name| paths(name).iter().any(|path| path.exists()));
    let mut bases =
        ["/etc", "/etc/xdg", "/usr/share", "/usr/local/share"].map(PathBuf::from).to_vec();
    for name in ["XDG_CONFIG_DIRS", "XDG_DATA_DIRS", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
        bases.extend(paths(name));
    }
    bases.extend(paths("HOME").iter().flat_map(|h| [h.join(".config"), h.join(".local/share")]));
    has_loader() && (named || bases.iter().any(|base| has_manifest(&base.join("vulkan/icd.d"))))
}

fn has_loader() -> bool {
    const LOADER: &str = "libvulkan.so.1";
    let listed = |ldconfig| {
        let output = Command::new(ldconfig).arg("-p").output();
        output.is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(LOADER))
    };
    ["ldconfig", "/sbin/ldconfig"].into_iter().any(listed)
        || paths("LD_LIBRARY_PATH").iter().any(|folder| folder.join(LOADER).exists())
}

fn has_manifest(folder: &Path) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).any(|path| path.extension().is_some_and(|e| e == "json"))
}

fn paths(variable: &str) -> Vec<PathBuf> {
    std::env::var_os(variable)
        .map(|list| std::env::split_paths(&list).collect())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debian_and_its_descendants_are_recognised() {
        assert!(is_debian("NAME=\"Debian\"\nID=debian\n"));
        assert!(is_debian("ID=linuxmint\nID_LIKE=\"ubuntu debian\"\n"));
        assert!(!is_debian("NAME=debian\nID=fedora\n"));
    }

    #[test]
    fn only_an_ordinary_user_goes_through_sudo() {
        assert_eq!(install_steps(true)[0].join(" "), "apt-get update");
        assert_eq!(
            install_steps(false)[1].join(" "),
            "sudo apt-get install -y --no-install-recommends mesa-vulkan-drivers libvulkan1"
        );
    }
}
