rule ask_writers:
    """Make one shard's calls. They go to the call store, which is no rule's output."""
    input:
        stamp("dataset"),
        tables("items"),
    output:
        temp(touch(shard_of("generate"))),
    log:
        log_of("generate-{shard}"),
    conda:
        "../envs/environment.yaml"
    resources:
        **studies.resources("generate", sharded=True),
    params:
        fingerprint=studies.fingerprint("generate"),
    shell:
        "judgeaudit_job generate {wildcards.study:q} --shard {wildcards.shard} > {log:q} 2>&1"


rule generate_answers:
    """Add the answers that models write to those that were given."""
    input:
        stamp("dataset"),
        tables("items", "given", "labels"),
        studies.shards("generate"),
    output:
        stamp("generate"),
        tables("answers"),
    log:
        log_of("generate"),
    conda:
        "../envs/environment.yaml"
    resources:
        **studies.resources("generate"),
    params:
        fingerprint=studies.fingerprint("generate"),
    shell:
        "judgeaudit_job generate {wildcards.study:q} > {log:q} 2>&1"
