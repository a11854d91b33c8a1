rule ask_judges:
    """Make one shard's calls. They go to the call store, which is no rule's output."""
    input:
        stamp("perturb"),
        tables("items", "answers", "trials"),
    output:
        temp(touch(shard_of("judge"))),
    log:
        log_of("judge-{shard}"),
    conda:
        "../envs/environment.yaml"
    resources:
        **studies.resources("judge", sharded=True),
    params:
        fingerprint=studies.fingerprint("judge"),
    shell:
        "judgeaudit_job judge {wildcards.study:q} --shard {wildcards.shard} > {log:q} 2>&1"


rule collect_replies:
    """Gather each judge's raw reply to each of its trials."""
    input:
        stamp("perturb"),
        tables("items", "answers", "recorded", "trials"),
        studies.shards("judge"),
    output:
        stamp("judge"),
        tables("replies"),
    log:
        log_of("judge"),
    conda:
        "../envs/environment.yaml"
    resources:
        **studies.resources("judge"),
    params:
        fingerprint=studies.fingerprint("judge"),
    shell:
        "judgeaudit_job judge {wildcards.study:q} > {log:q} 2>&1"
