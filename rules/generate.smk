rule ask_writers:
    """Make the writers' missing calls. They go to the call store, which is no rule's output."""
    input:
        studies.inputs("generate_answers"),
    output:
        temp(touch(asked_for("generate_answers"))),
    log:
        log_of("ask_writers"),
    threads: studies.threads("generate_answers")
    resources:
        **studies.resources("generate_answers"),
    run:
        studies.keep_to(threads, "generate_answers", wildcards)
        studies.ask("generate_answers", wildcards, log)


rule generate_answers:
    """Add the answers that models write to those that were given."""
    input:
        studies.inputs("generate_answers"),
    output:
        outputs("generate_answers"),
    log:
        log_of("generate_answers"),
    resources:
        mem_mb=4000,
        runtime=60,
    params:
        **studies.params("generate_answers"),
    run:
        studies.run(rule, wildcards, log)
