package dev.braid.view.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.braid.view.sql.internal.scalar.ScalarForm;
import dev.braid.view.sql.internal.scalar.ScalarTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The manual's list of functions is the table's. With {@code -Dbraid.rewrite=true} this rewrites the list. */
class FunctionsPageTest {
    private static final Path PAGE = Path.of("..", "docs", "sql-functions.md");
    private static final String START = "<!-- The rest of this page is written by FunctionsPageTest. -->\n";

    @Test
    void theListIsCurrent() throws IOException {
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(START) + START.length()) + list();
        if (Boolean.getBoolean("braid.rewrite")) {
            Files.writeString(PAGE, current);
        }
        assertThat(Files.readString(PAGE))
                .as("the page, which this test rewrites when it is run with -Dbraid.rewrite=true")
                .isEqualTo(current);
    }

    private static String list() {
        StringBuilder text = new StringBuilder();
        for (ScalarTable.Group group : ScalarTable.GROUPS) {
            text.append("\n### ").append(group.title()).append("\n\n| Function | Gives |\n|---|---|\n");
            List<ScalarForm> forms = group.forms();
            for (int i = 0; i < forms.size(); i++) {
                ScalarForm form = forms.get(i);
                boolean ofBytes =
                        i + 1 < forms.size() && forms.get(i + 1).meaning().isEmpty();
                if (!form.meaning().isEmpty()) {
                    String usage = form.usage().replace("ENTRY<", "STRUCT<");
                    text.append("| `")
                            .append(usage.replace("|", "\\|"))
                            .append("` | ")
                            .append(form.meaning().replace("|", "\\|"))
                            .append(ofBytes ? ". Also of `BYTES` |\n" : " |\n");
                }
            }
        }
        return text.toString();
    }
}
