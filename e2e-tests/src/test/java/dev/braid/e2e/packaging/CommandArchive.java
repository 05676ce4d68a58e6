package dev.braid.e2e.packaging;

import dev.braid.e2e.Build;
import dev.braid.e2e.Programs;
import java.nio.file.Path;

/** The archive of the command, as the running build has made it. */
final class CommandArchive {
    private static final String NAME = "braid-" + Build.VERSION;
    static final Path FILE = Build.target("braid-archive").resolve(NAME + ".tar.gz");

    private CommandArchive() {}

    /** Returns the folder that holds the launcher. */
    static Path unpack(Programs programs, Path into) throws Exception {
        programs.start("tar", new ProcessBuilder("tar", "xzf", FILE.toString(), "-C", into.toString()))
                .finish();
        return into.resolve(NAME);
    }
}
