rule collect_replies:
    """Gather each judge's raw reply to each of its trials."""
    input:
        stamp("perturb"),
        tables("items", "answers", "recorded", "trials"),
    output:
        stamp("judge"),
        tables("replies"),
    log:
        log_of("judge"),
    conda:
        "../envs/environment.yaml"
    params:
        study=studies.path,
        fingerprint=studies.fingerprint("judge"),
    shell:
        "{JOB} judge {params.study:q} > {log:q} 2>&1"
