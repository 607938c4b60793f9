//! The editor's window. In a browser, the page calls `effect_editor::browser::start`.

#[cfg(target_family = "wasm")]
fn main() {
    // Nothing else refers to the library, and its export must be linked.
    effect_editor::browser::report_panics();
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    use std::path::PathBuf;
    use std::process::ExitCode;

    use clap::Parser;
    use effect_editor::{Desktop, Editor, Gpu, SystemDialogs};

    /// Edits particle effects. Without a file, it shows a gallery to start from.
    #[derive(Parser)]
    struct Arguments {
        /// The effect to open. One that does not exist is made at the first save.
        file: Option<PathBuf>,
    }

    let Arguments { file } = Arguments::parse();
    let options = eframe::NativeOptions {
        viewport: eframe::egui::ViewportBuilder::default()
            .with_inner_size([1440.0, 860.0])
            .with_min_inner_size([900.0, 560.0]),
        wgpu_options: effect_editor::wgpu_options(),
        ..Default::default()
    };
    let create = Box::new(|creation: &eframe::CreationContext| {
        let folders = directories::ProjectDirs::from("", "", "foxrain")
            .ok_or("there is no home folder for drafts")?;
        let system =
            Desktop::new(folders.data_local_dir().join("effect-drafts"), Box::new(SystemDialogs));
        let mut editor = Editor::new(
            &creation.egui_ctx,
            Box::new(system),
            creation.wgpu_render_state.as_ref().map(Gpu::from),
        );
        file.iter().for_each(|file| editor.open_file(file));
        Ok(Box::new(editor) as _)
    });
    let Err(error) = eframe::run_native("Foxrain effect editor", options, create) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: cannot open a window: {error}");
    ExitCode::FAILURE
}
