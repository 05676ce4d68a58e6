package dev.braid.flinksql.internal.plan;

import dev.braid.engine.operator.Upstream;
import dev.braid.flinksql.FlinkSqlOptions;
import dev.braid.flinksql.JoinReport;
import dev.braid.flinksql.SqlJoinKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides for each join in a planned job whether Braid runs it. It names no class of Flink's operators itself. */
public final class JoinRewriter {
    private static final Logger LOG = LoggerFactory.getLogger(JoinRewriter.class);

    /** The lines of Flink whose joins Braid has been compared with. Their fields alone would not show a new rule. */
    private static final List<String> KNOWN_VERSIONS = List.of("1.20", "2.2", "2.3");

    /** The name of every join that Flink plans ends so, and arguments follow it. */
    private static final StepDescriptions JOIN = new StepDescriptions("\\w*Join(?=\\()");

    private static final StepDescriptions NORMALIZE = new StepDescriptions("ChangelogNormalize(?=\\()");

    /** What a replaced step has before Flink's name for it. */
    private static final String PREFIX = "Braid";

    private final String flinkVersion;

    /** By the step's id. A stream that one statement made may feed a later one, under other settings. */
    private final Map<Integer, JoinReport> settled = new HashMap<>();

    public JoinRewriter(String flinkVersion) {
        this.flinkVersion = flinkVersion;
    }

    /**
     * @param swap null if there is nothing to do
     * @param isUnasked whether the join stays on Flink's operator although no setting says so
     */
    private record Decision(
            Transformation<?> step,
            JoinReport report,
            @Nullable Runnable swap,
            boolean isUnasked) {}

    /** Changes nothing in the job. */
    public Decisions decide(List<Transformation<?>> job, SqlSettings settings) {
        List<Decision> decisions = decideEach(JOIN, job, settings, step -> false);
        List<Transformation<?>> replaced = decisions.stream()
                .filter(each -> each.report().isReplaced())
                .<Transformation<?>>map(Decision::step)
                .toList();
        Set<Integer> temporal = decisions.stream()
                .filter(each -> each.report().isReplaced() && each.report().kind() == SqlJoinKind.TEMPORAL)
                .map(each -> each.step().getId())
                .collect(Collectors.toSet());
        decisions.addAll(
                decideEach(NORMALIZE, replaced, settings, new VersionFeeds(Upstream.stepsOf(job), temporal)::has));
        return new Decisions(decisions, settings.strict());
    }

    /** Decides for the steps of one description among the given ones and those that they read. */
    private List<Decision> decideEach(
            StepDescriptions wanted,
            List<Transformation<?>> last,
            SqlSettings settings,
            Predicate<Transformation<?>> feedsVersions) {
        List<Decision> decisions = new ArrayList<>();
        for (Transformation<?> step : Upstream.stepsOf(last)) {
            JoinReport earlier = settled.get(step.getId());
            Optional<String> node = wanted.nodeOf(earlier == null ? step.getDescription() : earlier.description());
            if (node.isPresent()) {
                decisions.add(
                        earlier == null
                                ? decide(step, node.get(), settings, feedsVersions.test(step))
                                : new Decision(step, earlier, null, false));
            }
        }
        return decisions;
    }

    private Decision decide(Transformation<?> step, String node, SqlSettings settings, boolean feedsVersions) {
        SqlJoinKind kind = switch (node) {
            case "IntervalJoin" -> SqlJoinKind.INTERVAL;
            case "TemporalJoin" -> SqlJoinKind.TEMPORAL;
            case "Join" -> SqlJoinKind.REGULAR;
            case "ChangelogNormalize" -> SqlJoinKind.NORMALIZE;
            default -> SqlJoinKind.OTHER;
        };
        if (!settings.enabled()) {
            return kept(step, kind, FlinkSqlOptions.ENABLED.key() + " is false", false);
        } else if (settings.skipped().contains(kind)) {
            return kept(step, kind, FlinkSqlOptions.SKIP.key() + " names " + lowerCase(kind), false);
        } else if (settings.isBatch()) {
            return kept(step, kind, "the job is in batch mode", true);
        } else if (kind == SqlJoinKind.OTHER) {
            return kept(step, kind, "Braid has no operator for a " + node, true);
        } else if (KNOWN_VERSIONS.stream().noneMatch(line -> flinkVersion.matches(Pattern.quote(line) + "\\b.*"))) {
            String known = String.join(", ", KNOWN_VERSIONS);
            return kept(step, kind, "this is Flink " + flinkVersion + ", and Braid knows the joins of " + known, true);
        }
        try {
            var report = new JoinReport(step.getName(), kind, step.getDescription(), Optional.empty());
            return new Decision(step, report, StepSwap.prepare(step, feedsVersions), false);
        } catch (NotReplaceable e) {
            return kept(step, kind, String.valueOf(e.getMessage()), true);
        } catch (LinkageError e) {
            return kept(step, kind, "this build of Flink lacks something that Braid uses (" + e + ")", true);
        }
    }

    private static Decision kept(Transformation<?> step, SqlJoinKind kind, String reason, boolean isUnasked) {
        var report = new JoinReport(step.getName(), kind, step.getDescription(), Optional.of(reason));
        return new Decision(step, report, null, isUnasked);
    }

    private static String lowerCase(SqlJoinKind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    /** What is to become of the joins of one statement. */
    public final class Decisions {
        private final List<Decision> decisions;
        private final boolean strict;

        private Decisions(List<Decision> decisions, boolean strict) {
            this.decisions = decisions;
            this.strict = strict;
        }

        public List<JoinReport> report() {
            return decisions.stream().map(Decision::report).toList();
        }

        /** Why the strict setting refuses the statement, if it does. */
        public Optional<String> refusal() {
            String unasked = decisions.stream()
                    .filter(Decision::isUnasked)
                    .map(each -> each.report() + ". To allow that, add "
                            + lowerCase(each.report().kind()) + " to " + FlinkSqlOptions.SKIP.key())
                    .collect(Collectors.joining(". "));
            return strict && !unasked.isEmpty()
                    ? Optional.of(FlinkSqlOptions.STRICT.key() + " is true, and " + unasked)
                    : Optional.empty();
        }

        /** Replaces the joins and logs a line for each, or throws the {@link #refusal}. */
        public void apply() {
            refusal().ifPresent(reason -> {
                throw new ValidationException(reason);
            });
            for (Decision each : decisions) {
                Transformation<?> step = each.step();
                if (each.swap() != null) {
                    step.setName(PREFIX + step.getName());
                    step.setDescription(StepDescriptions.prefixed(step.getDescription(), PREFIX));
                    each.swap().run();
                }
                settled.put(step.getId(), each.report());
                LOG.info("{}", each.report());
            }
        }
    }
}
