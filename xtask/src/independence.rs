//! The check that a user can take any one library and get none of the others.

use serde_json::Value;

use crate::process::{Failure, refuse};
use crate::workspace::{self, dependencies, package};

pub const LIBRARIES: [&str; 5] =
    ["geo-terrain", "particles", "physics-bridge", "decals", "render-deferred"];
pub const WITHOUT_GPU: [&str; 2] = ["geo-terrain", "physics-bridge"];

pub fn check() -> Result<(), Failure> {
    refuse(faults(&workspace::metadata()?))?;
    println!("The {} libraries are independent of each other.", LIBRARIES.len());
    Ok(())
}

fn faults(metadata: &Value) -> Vec<String> {
    let mut faults = Vec::new();
    for library in LIBRARIES {
        if package(metadata, library).is_none() {
            faults.push(format!("{library} is not in the workspace"));
        }
        let for_users = reach(metadata, library, false);
        faults.extend(for_users.iter().filter_map(|name| unwelcome(library, name)));
        for name in reach(metadata, library, true) {
            if LIBRARIES.contains(&name) && !for_users.contains(&name) {
                faults.push(format!("{library} depends on {name}"));
            }
        }
    }
    faults
}

/// The fault, if those who use `library` must not get the crate `name` with it.
pub fn unwelcome(library: &str, name: &str) -> Option<String> {
    let is_sibling = name != library && LIBRARIES.contains(&name);
    let is_shell = name == "winit" || name.starts_with("egui");
    let is_gpu = name.starts_with("wgpu") && WITHOUT_GPU.contains(&library);
    (is_sibling || is_shell || is_gpu).then(|| format!("{library} brings {name} to its users"))
}

/// All that `start` depends on, directly or through other members of the workspace.
fn reach<'a>(metadata: &'a Value, start: &'a str, with_tests: bool) -> Vec<&'a str> {
    let mut found = vec![start];
    let mut next = 0;
    while let Some(&name) = found.get(next) {
        for dependency in dependencies(metadata, name) {
            let counts = dependency["kind"] != "dev" || (with_tests && name == start);
            let target = dependency["name"].as_str().unwrap_or_default();
            if counts && !found.contains(&target) {
                found.push(target);
            }
        }
        next += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn faults_with(edges: &[(&str, &str, Option<&str>)]) -> Vec<String> {
        let packages = LIBRARIES.iter().chain(&["harness"]).map(|name| {
            let own = edges.iter().filter(|edge| edge.0 == *name);
            let own: Vec<_> = own.map(|(_, to, kind)| json!({"name": to, "kind": kind})).collect();
            json!({"name": name, "dependencies": own})
        });
        faults(&json!({"packages": packages.collect::<Vec<_>>()}))
    }

    #[test]
    fn a_window_for_an_example_is_allowed() {
        assert!(
            faults_with(&[("decals", "winit", Some("dev")), ("decals", "wgpu", None)]).is_empty()
        );
    }

    #[test]
    fn another_library_is_a_fault_even_through_a_test_dependency() {
        let edges = [("decals", "harness", Some("dev")), ("harness", "particles", None)];
        assert_eq!(faults_with(&edges), ["decals depends on particles"]);
        let edges = [("decals", "particles", None)];
        assert_eq!(faults_with(&edges), ["decals brings particles to its users"]);
    }

    #[test]
    fn a_gpu_or_a_window_in_the_wrong_place_is_a_fault() {
        let edges = [("geo-terrain", "wgpu", None), ("particles", "winit", None)];
        let expected =
            ["geo-terrain brings wgpu to its users", "particles brings winit to its users"];
        assert_eq!(faults_with(&edges), expected);
    }

    #[test]
    fn a_missing_library_is_a_fault() {
        assert_eq!(faults(&json!({"packages": []})).len(), LIBRARIES.len());
    }
}
